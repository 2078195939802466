#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>

#include <mutex>

#include "chip/memory_model.hpp"
#include "chip/planner.hpp"
#include "pe/register_table.hpp"
#include "python/bindings.hpp"
#include "python/call.hpp"
#include "python/operands.hpp"
#include "python/settings.hpp"

namespace systolic::python {
namespace {

/// An engine that threads may share.
class Simulator {
 public:
  Simulator(nb::handle a, nb::handle b, const nb::dict& texts) {
    Operands operands(a, b);
    Machine machine;
    const Messages messages = remarks_.messages();
    const auto warn_of_unused = [&](const Settings& given) {
      given.warn_unused({"energy-table"}, "in a Simulator, which prices nothing", messages);
    };
    apply_keywords("Simulator", texts,
                   operands.settings() + hardware_settings(machine, messages) +
                       engine_settings(machine).only({"engine", "threads"}).then(warn_of_unused));
    machine.hardware.validate();
    without_gil([&] {
      const Semiring semiring = operands.semiring();
      const auto memory = plan_run(machine, {operands.checked_shape(), semiring.dtype()}).memory;
      const Schedule& schedule = memory->schedule();
      const EngineKind kind =
          resolve_engine(machine.engine, schedule.array(), memory->total_ticks());
      check_engine_takes(kind, semiring.dtype(), schedule.array());
      // Copies, since the caller may change the arrays between steps.
      const Problem problem(operands.a.copy(semiring), operands.b.copy(semiring), operands.pair);
      engine_ = make_engine(kind, EdgeStreams(problem, schedule),
                            {machine.run_options().thread_count(), nullptr, memory});
      const Index pe_ticks = Index{1} << (kind == EngineKind::kFast ? 28 : 17);
      stride_ = std::max<Index>(pe_ticks / schedule.array().pes(), 1);
    });
  }

  nb::dict remarks() const { return remarks_.outcome(); }
  /// With banks or rows on the clocked memory, an estimate until the run has finished.
  Index total_ticks() {
    return locked([&] {
      return engine_->finished() ? engine_->tick()
                                 : std::max(engine_->total_ticks(), engine_->tick() + 1);
    });
  }
  Index stall_ticks() {
    return locked([&] { return engine_->counts().ticks.stall; });
  }
  std::string_view engine() const { return engine_->name(); }
  std::pair<Index, Index> array() const {
    return {engine_->schedule().array().rows, engine_->schedule().array().cols};
  }
  Index tick() {
    return locked([&] { return engine_->tick(); });
  }
  bool finished() {
    return locked([&] { return engine_->finished(); });
  }

  /// Ctrl-C is heard between strides only, so it leaves every register right.
  void advance(Index ticks) {
    for (; ticks > 0 && !finished(); ticks -= stride_) {
      locked([&] { engine_->advance(std::min(ticks, stride_)); });
      without_gil(check_interrupts);
    }
  }

  nb::dict registers() {
    const Snapshot snapshot = locked([&] { return engine_->snapshot(); });
    std::vector<Matrix> grids = without_gil([&] { return split_by_register(snapshot); });
    nb::dict arrays;
    for (std::size_t index = 0; index < grids.size(); ++index) {
      arrays[to_str(kRegisters.at(index).name)] = to_numpy(std::move(grids[index]));
    }
    return arrays;
  }

  nb::object values() {
    return to_numpy(locked([&] { return engine_->result(); }));
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> locked(const Work& work) {
    return without_gil([&] {
      const std::scoped_lock lock(mutex_);
      return work();
    });
  }

  std::vector<Matrix> split_by_register(const Snapshot& snapshot) const {
    const auto [rows, cols] = array();
    std::vector<Matrix> grids;
    grids.reserve(kRegisters.size());
    for (const RegisterInfo& info : kRegisters) {
      const Encoding encoding =
          register_encoding(info.kind, engine_->problem().semiring(), engine_->schedule().mode());
      grids.emplace_back(encoding.dtype, rows, cols);
    }
    for (Index row = 0; row < rows; ++row) {
      for (Index col = 0; col < cols; ++col) {
        const RegisterWords words = register_words(snapshot.at(row, col));
        for (std::size_t index = 0; index < words.size(); ++index) {
          grids[index].set_word({row, col}, words.at(index));
        }
      }
    }
    return grids;
  }

  Remarks remarks_;
  std::mutex mutex_;
  std::unique_ptr<Engine> engine_;
  Index stride_ = 1;  ///< Ticks that take a fraction of a second.
};

}  // namespace

void define_simulator(nb::module_& module) {
  nb::class_<Simulator>(module, "Simulator")
      .def(nb::init<nb::handle, nb::handle, const nb::dict&>())
      .def("remarks", &Simulator::remarks)
      .def("total_ticks", &Simulator::total_ticks)
      .def("stall_ticks", &Simulator::stall_ticks)
      .def("engine", &Simulator::engine)
      .def("array", &Simulator::array)
      .def("tick", &Simulator::tick)
      .def("finished", &Simulator::finished)
      .def("advance", &Simulator::advance)
      .def("registers", &Simulator::registers)
      .def("values", &Simulator::values);
}

}  // namespace systolic::python
