#pragma once

#include <memory>

#include "sim/open/wiring.hpp"

namespace systolic::open_detail {

/// An array's hardware in SystemC: a module for each PE, a signal for each link, and one clock.
class Circuit {
 public:
  virtual ~Circuit() = default;

  /// One clock edge, with the given inputs fed. If a step throws, the other PEs still take theirs.
  virtual void clock(Index tick, std::span<const std::pair<Index, Word>> fed) = 0;
  /// What the last edge put on an output.
  virtual Cell output(Index number) const = 0;
  /// What is on the link to an input, with the ticks of arrival.
  virtual std::vector<Timed<Word>> arriving(Index input) const = 0;
};

/// The blueprint, the wiring and the PEs must outlive the result.
std::unique_ptr<Circuit> make_circuit(const Blueprint& blueprint, const Wiring& wiring,
                                      const PeStore& pes);

}  // namespace systolic::open_detail
