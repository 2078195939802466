#include "workloads/product/product.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "chip/memory_model.hpp"
#include "sim/checks/eigen_check.hpp"
#include "sim/checks/overflow.hpp"

namespace systolic {
namespace {

class ProductRun {
 public:
  ProductRun(const Problem& problem, const ProductOptions& options, const Messages& messages)
      : problem_(problem),
        options_(options),
        messages_(messages),
        streams_(problem, Schedule(problem.shape(), options.machine.hardware)),
        memory_(std::make_shared<const MemoryModel>(schedule(), problem.a().dtype(),
                                                    options.machine.memory, options.distinct_a)),
        threads_(options.machine.threads > 0 ? options.machine.threads : available_cores()) {
    options.write_back.validate(problem);
    choose_last_tick();
    result_.engine = resolve_engine(options.machine.engine, schedule().array(), last_tick_);
    choose_checks();
    validate();
  }

  ProductResult run() {
    if (result_.engine == EngineKind::kOpencl) {
      run_device();
    } else {
      run_array();
      if (checks_.contains(Check::kOpencl))
        result_.checks[Check::kOpencl] = compare_with("opencl", multiply_on_device().matrix);
    }
    if (checks_.contains(Check::kEigen)) {
      result_.checks[Check::kEigen] = check_with_eigen(problem_, result_.c, terms_summed());
    }
    write_back();
    result_.seconds = stopwatch_.seconds() -
                      (result_.device_run ? result_.device_run->run.timing.compile_seconds : 0);
    return std::move(result_);
  }

 private:
  const Schedule& schedule() const { return streams_.schedule(); }

  void choose_last_tick() {
    const Index total = memory_->total_ticks();
    const Index wanted = options_.stop_after_tick.value_or(total);
    if (wanted < 0) throw InputError("a run cannot stop before tick 0");
    if (wanted > total) messages_.note(fmt::format("the product is complete after tick {}", total));
    last_tick_ = std::min(wanted, total);
  }

  void choose_checks() {
    if (const auto& asked = options_.machine.checks) {
      checks_.insert(asked->begin(), asked->end());
      return;
    }
    const auto [m, k, n] = problem_.shape();
    const bool is_small = static_cast<double>(m * k * n) <= kDefaultCheckProducts;
    if (is_small && problem_.semiring().custom() == nullptr) checks_.insert(Check::kEigen);
  }

  /// Whatever can be refused is refused here, before any long run.
  void validate() const {
    const Semiring& semiring = problem_.semiring();
    check_engine_takes(result_.engine, semiring, schedule().array());
    for (const Check check : checks_) {
      if (check == Check::kEigen) {
        check_eigen_takes(semiring);
      } else {
        check_engine_takes(partner_for(check), semiring, schedule().array());
      }
    }
    const bool on_device = result_.engine == EngineKind::kOpencl;
    const bool compares_bits = checks_.size() > checks_.count(Check::kEigen);
    if (options_.machine.opencl.options.fused && (!on_device || compares_bits)) {
      throw InputError(
          "‹fma› gives up the array's bits; use it with ‹engine=opencl›, and ‹check=eigen› or "
          "none");
    }
    const Machine& machine = options_.machine;
    if (!on_device && !checks_.contains(Check::kOpencl)) {
      if (machine.opencl.options.kernel != gpu::Kernel::kAuto || !machine.opencl.device.empty()) {
        messages_.note(
            "‹kernel› and ‹device› are unused without ‹engine=opencl› or ‹check=opencl›");
      }
      return;
    }
    if (on_device && !compares_bits && (machine.hardware.array || !machine.memory.is_ideal())) {
      messages_.note(
          "opencl gives values and models no array or memory, so those flags are unused");
    }
    if (options_.stop_after_tick || (on_device && options_.traces.any())) {
      throw InputError(
          "opencl gives values and has no ticks to stop at or trace; use systemc, fast or rtl");
    }
    options_.machine.opencl.context(messages_);
  }

  TermsSummed terms_summed() const {
    if (last_tick_ == memory_->total_ticks()) return nullptr;
    MemoryClock clock(memory_);
    clock.advance(last_tick_);
    return [this, tick = clock.schedule_tick()](Element at) {
      return schedule().terms_done(at, tick);
    };
  }

  /// An engine is never checked against itself, since that could not fail.
  EngineKind partner_for(Check check) const {
    const EngineKind named = kEngineNames.parse(kCheckNames[check]);
    if (named != result_.engine) return named;
    return named == EngineKind::kFast ? EngineKind::kSystemc : EngineKind::kFast;
  }

  std::unique_ptr<Engine> make_partner(Check check) const {
    const std::string_view partner = kEngineNames[partner_for(check)];
    if (partner != kCheckNames[check]) {
      messages_.note(fmt::format("{} is the engine, so it is checked against {}",
                                 kCheckNames[check], partner));
    }
    return make_engine(partner_for(check), streams_, {threads_, nullptr, memory_});
  }

  gpu::Result multiply_on_device() const {
    const OpenclSetup& opencl = options_.machine.opencl;
    return gpu::multiply(opencl.context(messages_), problem_.a(), problem_.b(),
                         problem_.semiring().operators(), opencl.options);
  }

  std::optional<std::string> compare_with(std::string_view name, const Matrix& other) const {
    return compare_results(problem_.semiring(), kEngineNames[result_.engine], result_.c, name,
                           other);
  }

  void run_device() {
    gpu::Result computed = stopwatch_.time([&] { return multiply_on_device(); });
    result_.c = std::move(computed.matrix);
    result_.device_run = {options_.machine.opencl.context(messages_).device(), computed.run};
    for (const Check check : checks_) {
      if (check == Check::kEigen) continue;
      const auto partner = make_partner(check);
      partner->advance(last_tick_);
      result_.checks[check] = compare_with(partner->name(), partner->take_result());
    }
  }

  void run_array() {
    Traces traces(options_.traces, streams_, last_tick_, messages_, memory_);
    Audience audience = traces.audience();
    std::map<Check, Lockstep> locksteps;
    std::vector<Check> checks_of_fast;
    for (const Check check : checks_) {
      if (check == Check::kEigen || check == Check::kOpencl) continue;
      const EngineKind partner = partner_for(check);
      const auto entry = locksteps.try_emplace(check, make_partner(check)).first;
      audience.checks.push_back(&entry->second);
      if (partner == EngineKind::kFast || result_.engine == EngineKind::kFast) {
        checks_of_fast.push_back(check);
      }
    }

    const EngineOptions engine_options{
        threads_, traces.draws() ? nullptr : options_.machine.progress, memory_};
    const auto engine =
        stopwatch_.time([&] { return make_engine(result_.engine, streams_, engine_options); });
    simulate(*engine, last_tick_, audience, stopwatch_);
    result_.array.emplace(options_.machine, schedule(), problem_.a().dtype(), memory_,
                          stopwatch_.time([&] { return engine->counts(); }));
    result_.c = stopwatch_.time([&] { return engine->take_result(); });

    for (const auto& [check, lockstep] : locksteps) result_.checks[check] = lockstep.difference();
    for (const Check check : checks_of_fast) {
      if (!result_.checks[check]) result_.checks[check] = compare_with_unwatched_fast();
    }
    traces.commit();
  }

  /// Lockstep makes the fast engine step, so its tuned kernels get a run of their own.
  std::optional<std::string> compare_with_unwatched_fast() const {
    const auto engine = make_engine(EngineKind::kFast, streams_, {threads_, nullptr, memory_});
    engine->advance(last_tick_);
    return compare_with("fast at full speed", engine->take_result());
  }

  void write_back() {
    const WriteBack& write_back = options_.write_back;
    stopwatch_.time([&] { write_back.apply(problem_.semiring(), result_.c); });
    result_.masked_or_accumulated = write_back.mask || write_back.addend;
    TermsSummed terms = terms_summed();
    if (write_back.mask) {
      terms = [&, all = std::move(terms)](Element at) {
        return !write_back.writes(at) ? 0 : all ? all(at) : problem_.shape().k;
      };
    }
    result_.overflow = find_overflow(problem_, result_.c, terms, write_back.addend.get());
  }

  const Problem& problem_;
  const ProductOptions& options_;
  const Messages& messages_;
  EdgeStreams streams_;
  std::shared_ptr<const MemoryModel> memory_;
  int threads_;
  Index last_tick_ = 0;
  std::set<Check> checks_;
  Stopwatch stopwatch_;
  ProductResult result_;
};

}  // namespace

bool CheckResults::all_agree() const {
  return std::ranges::none_of(*this, [](const auto& entry) { return entry.second.has_value(); });
}

void check_machine_takes(const Machine& machine, Shape shape, const Semiring& semiring) {
  const Schedule schedule(shape, machine.hardware);
  const Demand demand(schedule, semiring.dtype(), machine.memory.sram_bytes, std::nullopt);
  if (machine.engine != EngineKind::kAuto)
    check_engine_takes(machine.engine, semiring, schedule.array());
  for (const Check check : machine.checks.value_or(std::vector<Check>{})) {
    if (check == Check::kEigen) continue;
    check_engine_takes(kEngineNames.parse(kCheckNames[check]), semiring, schedule.array());
  }
}

ProductResult run_product(const Problem& problem, const ProductOptions& options,
                          const Messages& messages) {
  return ProductRun(problem, options, messages).run();
}

}  // namespace systolic
