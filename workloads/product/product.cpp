#include "workloads/product/product.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/real.hpp"
#include "chip/memory_model.hpp"
#include "chip/planner.hpp"
#include "sim/checks/overflow.hpp"
#include "sim/trace/dram_trace.hpp"
#include "workloads/product/product_checks.hpp"

namespace systolic {
namespace {

constexpr Index kEnd = std::numeric_limits<Index>::max();

class ProductRun {
 public:
  ProductRun(const Problem& problem, const ProductOptions& options, const Messages& messages)
      : problem_(problem),
        options_(options),
        messages_(messages),
        memory_(plan_product(options, problem.shape(), problem.a().dtype())),
        streams_(problem, memory_->schedule()),
        threads_(options.machine.threads > 0 ? options.machine.threads : available_cores()),
        last_tick_(options.stop_after_tick.value_or(kEnd)) {
    options.write_back.validate(problem);
    if (last_tick_ < 0) throw InputError("a run cannot stop before tick 0");
    result_.engine = resolve_engine(options.machine.engine, schedule().array(),
                                    std::min(last_tick_, memory_->total_ticks()));
    check_engine_takes(result_.engine, problem.semiring(), schedule().array());
  }

  /// Whatever can be refused is refused before any long run.
  ProductResult run() {
    ProductChecks checks(streams_, options_.machine, result_.engine, {threads_, nullptr, memory_},
                         messages_);
    validate_opencl(checks);
    if (result_.engine == EngineKind::kOpencl) {
      run_device();
    } else {
      run_array(checks);
    }
    result_.checks = checks.finish(result_.c, stopped_at_ ? memory_->tick_of(*stopped_at_) : kEnd,
                                   terms_summed());
    write_back();
    result_.seconds = stopwatch_.seconds() -
                      (result_.device_run ? result_.device_run->run.timing.compile_seconds : 0);
    return std::move(result_);
  }

 private:
  const Schedule& schedule() const { return streams_.schedule(); }

  bool clocks_memory() const {
    return result_.engine == EngineKind::kSystemc && memory_->tiling() && memory_->program();
  }

  void validate_opencl(const ProductChecks& checks) const {
    const bool on_device = result_.engine == EngineKind::kOpencl;
    const Machine& machine = options_.machine;
    if (!on_device && !checks.includes(Check::kOpencl)) {
      if (machine.opencl.options.kernel != gpu::Kernel::kAuto || !machine.opencl.device.empty()) {
        messages_.note(
            "‹kernel› and ‹device› are unused without ‹engine=opencl› or ‹check=opencl›");
      }
      return;
    }
    if (on_device && !checks.has_partners() &&
        (machine.hardware.array || !machine.memory.is_ideal())) {
      messages_.note(
          "opencl gives values and models no array or memory, so those settings are unused");
    }
    check_opencl_takes(options_, messages_);
  }

  TermsSummed terms_summed() const {
    if (!stopped_at_) return nullptr;
    return [this](Element at) { return schedule().terms_done(at, *stopped_at_); };
  }

  void run_device() {
    const OpenclSetup& opencl = options_.machine.opencl;
    gpu::Context& context = opencl.context(messages_);
    gpu::Result computed = stopwatch_.time([&] {
      return gpu::multiply(context, problem_.a(), problem_.b(), problem_.semiring().operators(),
                           opencl.options);
    });
    result_.c = std::move(computed.matrix);
    result_.device_run = {context.device(), computed.run};
  }

  void run_array(ProductChecks& checks) {
    if (options_.machine.engine == EngineKind::kSystemc && !memory_->tiling() &&
        Chip(options_.machine).policy() == Mapping::Policy::kBest) {
      messages_.note("no tiling beats plain here, and plain does not run on the clocked memory");
    }
    const Index total = memory_->total_ticks();
    // Banks and rows make the quick total an estimate.
    const bool may_overrun = clocks_memory() && memory_->system().depends_on_addresses();
    Traces traces(options_.traces, streams_,
                  std::min(last_tick_, may_overrun ? 2 * total + 1000 : total), messages_, memory_,
                  clocks_memory());
    std::optional<OutputFile> dram_file;
    const DramObserver trace_dram = open_dram_trace(dram_file);
    Audience audience = traces.audience();
    audience.checks = checks.start_locksteps();
    const bool clocks_accesses = clocks_memory() && !options_.stop_after_tick;
    const EngineOptions engine_options{threads_,
                                       traces.draws() ? nullptr : options_.machine.progress,
                                       memory_, clocks_accesses ? trace_dram : nullptr};
    const auto engine =
        stopwatch_.time([&] { return make_engine(result_.engine, streams_, engine_options); });
    simulate(*engine, last_tick_, audience, stopwatch_);
    take_outcome(*engine);
    if (trace_dram && !clocks_accesses) {
      for_each_dram_access(*memory_, engine->tick() - engine->stall_ticks(), trace_dram);
    }
    if (dram_file) dram_file->flush();
    traces.commit();
    if (dram_file) dram_file->commit();
  }

  DramObserver open_dram_trace(std::optional<OutputFile>& file) const {
    if (!options_.traces.dram) return nullptr;
    check_dram_trace_fits(options_, *memory_);
    return std::bind_front(&DramTraceWriter::write,
                           DramTraceWriter(file.emplace(*options_.traces.dram)));
  }

  void take_outcome(Engine& engine) {
    if (options_.stop_after_tick > engine.tick()) {
      messages_.note(fmt::format("the product is complete after tick {}", engine.tick()));
    }
    if (const Index made = engine.tick() - engine.stall_ticks(); made < schedule().total_ticks()) {
      stopped_at_ = made;
    }
    if (const auto& recording = options_.traces.recording) {
      recording->window.ticks = recording->window.ticks.within({0, engine.tick() + 1});
    }
    ArrayRun& run =
        result_.array.emplace(options_.machine, schedule(), problem_.a().dtype(), memory_,
                              stopwatch_.time([&] { return engine.counts(); }));
    run.was_stopped = !engine.finished();
    if (const auto moved = engine.clocked_traffic(); moved && engine.finished()) {
      run.end_as_clocked(options_.machine, *moved);
    }
    if (options_.finds_headroom) run.headroom = headroom_of(options_.machine, *memory_);
    result_.c = stopwatch_.time([&] { return engine.take_result(); });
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
  std::shared_ptr<const MemoryModel> memory_;
  EdgeStreams streams_;
  int threads_;
  Index last_tick_;
  std::optional<Index> stopped_at_;  // The schedule's tick, if the array did not finish.
  Stopwatch stopwatch_;
  ProductResult result_;
};

}  // namespace

std::shared_ptr<const MemoryModel> plan_product(const ProductOptions& options, Shape shape,
                                                DType dtype) {
  return plan_run(options.machine, {shape, dtype, options.distinct_a, options.convolution},
                  options.best_dataflow)
      .memory;
}

void check_machine_takes(const Machine& machine, Shape shape, const Semiring& semiring) {
  const auto plan = plan_product({machine}, shape, semiring.dtype());
  check_engines_take(machine, plan->schedule().array(), semiring);
}

void check_engines_take(const Machine& machine, ArraySize array, const Semiring& semiring) {
  if (machine.engine != EngineKind::kAuto) check_engine_takes(machine.engine, semiring, array);
  for (const Check check : machine.checks.value_or(std::vector<Check>{})) {
    if (check == Check::kEigen) continue;
    check_engine_takes(kEngineNames.parse(kCheckNames[check]), semiring, array);
  }
}

void check_dram_trace_fits(const ProductOptions& options, const MemoryModel& plan) {
  if (!options.traces.dram || options.traces.allow_large) return;
  const double share = real(options.stop_after_tick.value_or(kEnd)) / real(plan.total_ticks() + 1);
  check_dram_trace_size(estimate_dram_trace_bytes(plan) * std::min(share, 1.0));
}

void check_opencl_takes(const ProductOptions& options, const Messages& messages) {
  const Machine& machine = options.machine;
  if (!machine.run_options().uses_opencl()) return;
  if (options.stop_after_tick ||
      (machine.engine == EngineKind::kOpencl && (options.traces.any() || options.traces.dram))) {
    throw InputError(
        "opencl gives values and has no ticks to stop at or trace; use systemc, fast or rtl");
  }
  machine.opencl.context(messages);
}

ProductResult run_product(const Problem& problem, const ProductOptions& options,
                          const Messages& messages) {
  return ProductRun(problem, options, messages).run();
}

}  // namespace systolic
