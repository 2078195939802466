#include "workloads/product/product.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "chip/memory_model.hpp"
#include "sim/checks/overflow.hpp"
#include "workloads/product/product_checks.hpp"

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
    result_.checks = checks.finish(result_.c, last_tick_, terms_summed());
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
    if (last_tick_ == memory_->total_ticks()) return nullptr;
    MemoryClock clock(memory_);
    clock.advance(last_tick_);
    return [this, tick = clock.schedule_tick()](Element at) {
      return schedule().terms_done(at, tick);
    };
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
    Traces traces(options_.traces, streams_, last_tick_, messages_, memory_);
    Audience audience = traces.audience();
    audience.checks = checks.start_locksteps();
    const EngineOptions engine_options{
        threads_, traces.draws() ? nullptr : options_.machine.progress, memory_};
    const auto engine =
        stopwatch_.time([&] { return make_engine(result_.engine, streams_, engine_options); });
    simulate(*engine, last_tick_, audience, stopwatch_);
    result_.array.emplace(options_.machine, schedule(), problem_.a().dtype(), memory_,
                          stopwatch_.time([&] { return engine->counts(); }));
    result_.c = stopwatch_.time([&] { return engine->take_result(); });
    traces.commit();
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
  Stopwatch stopwatch_;
  ProductResult result_;
};

}  // namespace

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

void check_opencl_takes(const ProductOptions& options, const Messages& messages) {
  const Machine& machine = options.machine;
  if (!machine.run_options().uses_opencl()) return;
  if (options.stop_after_tick || (machine.engine == EngineKind::kOpencl && options.traces.any())) {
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
