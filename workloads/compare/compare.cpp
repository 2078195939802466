#include "workloads/compare/compare.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "sim/checks/eigen_check.hpp"

namespace systolic {
namespace {

// About half a minute's work for a clocked engine, and for a plain loop on a CPU.
constexpr double kSlowPeTicks = 3e8;
constexpr double kSlowProducts = 5e9;

constexpr std::string_view kReference = "fast";

class Comparer {
 public:
  Comparer(const Problem& problem, const CompareOptions& options, const Messages& messages)
      : problem_(problem),
        options_(options),
        messages_(messages),
        reference_(run_engine(EngineKind::kFast)),
        comparison_{*reference_.array, options.machine.clock_mhz.value_or(kDefaultCompareClockMhz),
                    reference_.overflow} {
    comparison_.backends.push_back(
        {.name = std::string(kReference), .seconds = reference_.seconds});
  }

  CompareResult run() {
    for (const EngineKind kind : {EngineKind::kSystemc, EngineKind::kRtl}) {
      attempt(std::string(kEngineNames[kind]), [&](BackendRun& row) { run_clocked(kind, row); });
    }
    attempt("eigen", [&](BackendRun& row) {
      refuse_if_slow(products(), kSlowProducts, "products");
      row.difference = check_with_eigen(problem_, reference_.c, nullptr, &row.seconds);
    });
    for (const std::string_view kernel : gpu::kKernelNames.names) {
      attempt(fmt::format("opencl {}", kernel),
              [&](BackendRun& row) { run_kernel(gpu::kKernelNames.parse(kernel), row); });
    }
    match_quickest_kernel();
    return std::move(comparison_);
  }

 private:
  double products() const {
    const auto [m, k, n] = problem_.shape();
    return static_cast<double>(m * k * n);
  }

  ProductResult run_engine(EngineKind kind) const {
    Machine machine = options_.machine;
    machine.engine = kind;
    machine.checks.emplace();
    return run_product(problem_, {machine});
  }

  void attempt(const std::string& name, const std::function<void(BackendRun&)>& run_backend) {
    BackendRun row{name};
    try {
      run_backend(row);
    } catch (const Error& error) {
      row.skipped = error.what();
    }
    comparison_.backends.push_back(std::move(row));
  }

  void refuse_if_slow(double work, double limit, std::string_view unit) const {
    if (work <= limit || options_.run_slow) return;
    throw InputError(fmt::format("{:.2g} {} would take long; ‹slow› runs it anyway", work, unit));
  }

  void run_clocked(EngineKind kind, BackendRun& row) const {
    check_engine_takes(kind, problem_.a().dtype(), comparison_.array.schedule.array());
    refuse_if_slow(comparison_.array.pe_ticks, kSlowPeTicks, "PE-ticks");
    const ProductResult result = run_engine(kind);
    row.seconds = result.seconds;
    row.difference =
        compare_results(problem_.semiring(), row.name, result.c, kReference, reference_.c);
    if (!row.difference) {
      Counts counts = result.array->counts;
      // With banks or rows, the quick calculation's stalls are an estimate.
      if (result.array->is_clocked && options_.machine.memory.depends_on_addresses()) {
        counts.ticks.stall = comparison_.array.counts.ticks.stall;
      }
      row.difference = compare_counts(row.name, counts, kReference, comparison_.array.counts);
    }
  }

  void run_kernel(gpu::Kernel kernel, BackendRun& row) {
    gpu::Context& context = options_.machine.opencl.context(messages_);
    comparison_.device = context.device();
    if (kernel < gpu::Kernel::kBlocked && context.device().kind == gpu::DeviceKind::kCpu) {
      refuse_if_slow(products(), kSlowProducts, "products");
    }
    gpu::ProductOptions options = options_.machine.opencl.options;
    options.kernel = kernel;
    const gpu::Result result = gpu::multiply(context, problem_.a(), problem_.b(),
                                             problem_.semiring().operators(), options);
    row.seconds = result.run.timing.kernel_seconds;
    row.device_run = result.run;
    row.difference =
        compare_results(problem_.semiring(), row.name, result.matrix, kReference, reference_.c);
  }

  void match_quickest_kernel() {
    const BackendRun* quickest = nullptr;
    for (const BackendRun& row : comparison_.backends) {
      if (!row.device_run || row.difference || row.seconds <= 0) continue;
      if (quickest == nullptr || row.seconds < quickest->seconds) quickest = &row;
    }
    if (quickest == nullptr || problem_.shape().empty()) return;
    comparison_.match = find_matching_array(problem_.shape(), options_.machine.hardware,
                                            comparison_.clock_mhz, quickest->seconds);
    comparison_.match->backend = quickest->name;
  }

  const Problem& problem_;
  const CompareOptions& options_;
  const Messages& messages_;
  ProductResult reference_;
  CompareResult comparison_;
};

}  // namespace

double CompareResult::modelled_seconds() const {
  return static_cast<double>(array.counts.ticks.total()) / (clock_mhz * 1e6);
}

double CompareResult::rate(double seconds) const {
  return seconds > 0 ? static_cast<double>(array.counts.macs.total) / seconds : 0;
}

bool CompareResult::all_agree() const {
  return std::ranges::none_of(backends,
                              [](const BackendRun& row) { return row.difference.has_value(); });
}

MatchingArray find_matching_array(Shape shape, Hardware hardware, double clock_mhz,
                                  double seconds) {
  MatchingArray best{"", 1, HUGE_VAL, true};
  // Larger arrays than the problem only add skew.
  for (Index side = 1; side <= std::min<Index>(std::max({shape.m, shape.k, shape.n}), 1 << 16);
       ++side) {
    hardware.array = {side, side};
    const double needed_mhz =
        static_cast<double>(Schedule(shape, hardware).total_ticks()) / seconds / 1e6;
    if (needed_mhz <= clock_mhz) return {"", side, clock_mhz, false};
    if (needed_mhz < best.clock_mhz) best = {"", side, needed_mhz, true};
  }
  return best;
}

CompareResult run_compare(const Problem& problem, const CompareOptions& options,
                          const Messages& messages) {
  // A device that was asked for by name must exist; the default one may be missing.
  if (!options.machine.opencl.device.empty()) options.machine.opencl.context(messages);
  return Comparer(problem, options, messages).run();
}

}  // namespace systolic
