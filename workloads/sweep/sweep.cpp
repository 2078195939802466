#include "workloads/sweep/sweep.hpp"

#include <fmt/format.h>

#include <atomic>
#include <numeric>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "chip/planner.hpp"

namespace systolic {
namespace {

void mark_front(std::vector<DesignResult>& designs) {
  std::vector<Merit> merits;
  merits.reserve(designs.size());
  for (const auto& [design, cost, pareto] : designs) {
    merits.push_back({cost.counts.ticks.total(), cost.energy.total(), design.array.pes()});
  }
  const std::vector<bool> front = pareto_front(merits);
  for (std::size_t index = 0; index < designs.size(); ++index) designs[index].pareto = front[index];
}

NetworkOptions options_for(const Design& design, NetworkOptions options) {
  Hardware& hardware = options.machine.hardware;
  hardware.array = design.array;
  if (design.dataflow) hardware = with_dataflow(hardware, *design.dataflow);
  options.best_dataflow = !design.dataflow;
  options.machine.memory = design.memory;
  return options;
}

std::optional<Index> fastest_under_best(const std::vector<Layer>& layers,
                                        const SweepResult& result) {
  const auto fastest = std::ranges::min_element(result.designs, {}, [](const DesignResult& entry) {
    return entry.cost.counts.ticks.total();
  });
  if (fastest == result.designs.end()) return std::nullopt;
  const TickCounts& ticks = fastest->cost.counts.ticks;
  const NetworkOptions options = options_for(fastest->design, result.options.network);
  if (Chip(options.machine).policy() != Mapping::Policy::kPlain ||
      !if_worth_advice(ticks.total(), ticks.stall)) {
    return std::nullopt;
  }
  return run_network(layers, options).ticks_under_best;
}

}  // namespace

std::vector<Design> list_designs(const SweepOptions& options) {
  return options.space.designs(options.network.machine, options.shard);
}

DesignResult evaluate_design(const std::vector<Layer>& layers, const Design& design,
                             const NetworkOptions& options) {
  return {design, predict_network(layers, options_for(design, options))};
}

std::vector<bool> pareto_front(std::span<const Merit> merits) {
  std::vector<std::size_t> order(merits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) {
    return std::tuple(merits[index].ticks, merits[index].energy, merits[index].pes);
  });
  // Only an earlier design can beat a later. Of those, this keeps the least energy for a number
  // of PEs or fewer, so it falls as the PEs rise.
  std::map<Index, double> least_energy;
  std::vector<bool> front(merits.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const Merit& merit = merits[order[rank]];
    if (rank > 0 && merit == merits[order[rank - 1]]) {
      front[order[rank]] = front[order[rank - 1]];
      continue;
    }
    auto larger = least_energy.upper_bound(merit.pes);
    if (larger != least_energy.begin() && std::prev(larger)->second <= merit.energy) continue;
    while (larger != least_energy.end() && larger->second >= merit.energy) {
      larger = least_energy.erase(larger);
    }
    least_energy[merit.pes] = merit.energy;
    front[order[rank]] = true;
  }
  return front;
}

SweepResult run_sweep(const std::vector<Layer>& layers, const SweepOptions& options,
                      const Messages& messages) {
  const std::vector<Design> designs = list_designs(options);
  const Machine& machine = options.network.machine;
  std::vector<DesignResult> results(designs.size());
  std::atomic<Index> done = 0;
  NetworkOptions unwatched = options.network;
  unwatched.machine.progress = nullptr;
  const auto evaluate = [&](Index task, bool on_calling_thread) {
    try {
      results[task] = evaluate_design(layers, designs[task], unwatched);
    } catch (const ScratchpadTooSmall&) {
      results[task] = {designs[task], {}};
    }
    const double share = static_cast<double>(++done) / static_cast<double>(designs.size());
    if (on_calling_thread && machine.progress) machine.progress(share);
  };
  Stopwatch stopwatch;
  stopwatch.time(
      [&] { parallel_for(std::ssize(designs), machine.run_options().thread_count(), evaluate); });
  SweepResult result = collect_sweep(layers, options, std::move(results), messages);
  result.seconds = stopwatch.seconds();
  result.ticks_under_best = fastest_under_best(layers, result);
  return result;
}

SweepResult collect_sweep(const std::vector<Layer>& layers, const SweepOptions& options,
                          std::vector<DesignResult> designs, const Messages& messages) {
  const std::size_t listed = designs.size();
  SweepResult result{options, std::move(designs)};
  const auto is_skipped = [](const DesignResult& entry) { return entry.cost.folds == 0; };
  if (const auto first = std::ranges::find_if(result.designs, is_skipped);
      first != result.designs.end()) {
    const Design example = first->design;
    result.skipped = static_cast<Index>(std::erase_if(result.designs, is_skipped));
    try {
      evaluate_design(layers, example, options.network);
    } catch (const ScratchpadTooSmall& error) {
      if (result.designs.empty() && options.shard.count == 1) throw;
      messages.warn(fmt::format("{} of {} designs cannot be built and are left out; the first: {}",
                                result.skipped, listed, error.what()));
    }
  }
  mark_front(result.designs);
  result.options.network.machine.progress = nullptr;
  return result;
}

}  // namespace systolic
