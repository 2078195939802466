#pragma once

#include "sim/open/open_array.hpp"
#include "tests/support/helpers.hpp"

namespace systolic::test {

/// Adds up what passes through it.
struct Relay {
  int total = 0;
  In<int> in;
  Out<int> out;

  Fields fields() { return {{"total", total}, {"in", in}, {"out", out}}; }
  void step() {
    total += in.value_or(0);
    out = in;
  }
};

/// A PE whose step a test supplies.
struct Scripted {
  std::function<void(Scripted&, Index, Position)> script;
  In<int> in = {};
  Out<int> out = {};

  Fields fields() { return {{"in", in}, {"out", out}}; }
  void step(Index tick, Position at) { script(*this, tick, at); }
};

using TimedInts = std::vector<Timed<int>>;

/// A line that carries what is fed to its west end eastwards, and collects it there.
template <class Pe>
OpenArray<Pe> chain(Index length, Index latency = 1, const Pe& pe = {}) {
  OpenArray<Pe> array(Space::line(length), pe);
  array.connect(&Pe::out, kEast, &Pe::in, latency);
  array.leave_empty(&Pe::in);
  array.collect(&Pe::out);
  return array;
}

}  // namespace systolic::test
