#include "sim/open/circuit.hpp"

#include <fmt/format.h>

#include "sim/open/modules.hpp"

namespace systolic::open_detail {
namespace {

class SystemcCircuit final : public Circuit {
 public:
  SystemcCircuit(const Blueprint& blueprint, const Wiring& wiring, const PeStore& pes)
      : context_{blueprint, pes}, wiring_(wiring), delays_(blueprint.inputs.size()) {
    netlist_.build([&] {
      for (Index port = 0; port < blueprint.outputs.size(); ++port)
        outputs_.push_back(add_signal("out", port));
      for (Index port = 0; port < blueprint.inputs.size(); ++port)
        inputs_.push_back(add_link_to(port));
      for (Index pe = 0; pe < blueprint.space.size(); ++pe) add_pe(pe);
    });
  }

  void clock(Index tick, std::span<const std::pair<Index, Word>> fed) override {
    context_.tick = tick;
    netlist_.run_one_period([&] {
      for (const auto& [input, word] : last_fed_) inputs_[input]->write({});
      for (const auto& [input, word] : fed) inputs_[input]->write({word, true});
      last_fed_.assign(fed.begin(), fed.end());
    });
  }

  Cell output(Index number) const override { return outputs_[number]->read(); }

  std::vector<Timed<Word>> arriving(Index input) const override {
    std::vector<Timed<Word>> values;
    if (const DelayModule* delay = delays_[input])
      values.assign(delay->values().begin(), delay->values().end());
    const Wiring::Input& link = wiring_.input(input);
    if (const Cell newest = link.source ? output(*link.source) : Cell{}; newest.full) {
      values.push_back({context_.tick + link.latency, newest.word});
    }
    return values;
  }

 private:
  Signal<Cell>* add_signal(std::string_view kind, Index number) {
    return &netlist_.add<Signal<Cell>>(fmt::format("{}_{}", kind, number).c_str());
  }

  /// Returns the signal that the input reads.
  Signal<Cell>* add_link_to(Index input) {
    const Wiring::Input& link = wiring_.input(input);
    if (link.source && link.latency == 1) return outputs_[*link.source];
    Signal<Cell>* const signal = add_signal("in", input);
    if (link.source) {
      auto& delay = netlist_.add<DelayModule>(fmt::format("delay_{}", input).c_str(), netlist_,
                                              context_, link.latency);
      delay.in(*outputs_[*link.source]);
      delay.out(*signal);
      delays_[input] = &delay;
    }
    return signal;
  }

  void add_pe(Index pe) {
    auto& module = netlist_.add<UserPeModule>(context_.blueprint.position(pe).name().c_str(),
                                              netlist_, context_, pe);
    const auto bind = [pe](auto& ports, const std::vector<Signal<Cell>*>& signals) {
      for (Index port = 0; port < std::ssize(ports); ++port)
        ports[port](*signals[pe * std::ssize(ports) + port]);
    };
    bind(module.inputs, inputs_);
    bind(module.outputs, outputs_);
  }

  ModuleContext context_;
  const Wiring& wiring_;
  Netlist netlist_;
  std::vector<Signal<Cell>*> inputs_;
  std::vector<Signal<Cell>*> outputs_;
  std::vector<const DelayModule*> delays_;
  std::vector<std::pair<Index, Word>> last_fed_;
};

}  // namespace

std::unique_ptr<Circuit> make_circuit(const Blueprint& blueprint, const Wiring& wiring,
                                      const PeStore& pes) {
  return std::make_unique<SystemcCircuit>(blueprint, wiring, pes);
}

}  // namespace systolic::open_detail
