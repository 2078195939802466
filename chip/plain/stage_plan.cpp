#include "chip/plain/stage_plan.hpp"

#include <algorithm>
#include <cmath>

namespace systolic {
namespace {

/// What the channel reads for one stage and writes for another.
struct Transfers {
  double a_read = 0;
  double b_read = 0;
  double c_read = 0;
  double c_written = 0;

  double bytes() const { return a_read + b_read + c_read + c_written; }
  bool fit(const Demand& demand) const {
    return a_read * kRoundingSlack <= demand.a_room && b_read * kRoundingSlack <= demand.b_room &&
           std::max(c_read, c_written) * kRoundingSlack <= demand.c_room;
  }
};

/// Stage -1 is the first fill, and the one after the last is the last write-back.
Transfers transfers_during(const Demand& demand, const Stages& stages, Index stage) {
  const Range next = stages.time(stage + 1);
  return {demand.a_reads.bytes(next), demand.b_reads.bytes(next), demand.c_reads.bytes(next),
          stage > 0 ? demand.c_writes.bytes(stages.time(stage - 1)) : 0};
}

Index overrun(const MemorySystem& memory, double bytes, Index ticks) {
  return std::max<Index>(memory.transfer_ticks(bytes) - ticks, 0);
}

Index capped(__int128_t ticks) {
  return static_cast<Index>(std::min<__int128_t>(ticks, StagePlan::kTooLong));
}

/// A plan is smooth at a bandwidth if it has no stall between stages. This searches for the highest
/// bandwidth at which the quickest plan is not. Stalls only shrink as bandwidth grows, so the two
/// ends of a range often rule out all of it.
class RoughSearch {
 public:
  RoughSearch(const std::vector<StagePlan>& plans, Index latency)
      : plans_(plans), latency_(latency) {
    for (const StagePlan& plan : plans) needs_.push_back(plan.bandwidth_needed(latency));
  }

  /// Beyond this nothing changes.
  Index highest_of_interest() const {
    double highest = 1;
    for (const StagePlan& plan : plans_) highest = std::max(highest, plan.largest_transfer());
    return static_cast<Index>(
        std::min(std::ceil(highest), static_cast<double>(StagePlan::kTooLong)));
  }

  /// 0 if there is none.
  Index highest_within(Index low, Index high) const {
    if (is_smooth_throughout(low, high)) return 0;
    if (low == high) return low;
    // A wide range is split by ratio, since the answer is near its low end.
    const double root = std::sqrt(static_cast<double>(low) * static_cast<double>(high));
    const Index middle = high / 4 > low ? static_cast<Index>(root) : low + (high - low) / 2;
    const Index above = highest_within(middle + 1, high);
    return above > 0 ? above : highest_within(low, middle);
  }

 private:
  bool is_smooth_throughout(Index low, Index high) const {
    Index best_smooth = std::numeric_limits<Index>::max();
    Index best_rough = best_smooth - 1;
    for (std::size_t plan = 0; plan < plans_.size(); ++plan) {
      const Index last_rough = std::min(needs_[plan].value_or(high + 1) - 1, high);
      const MemorySystem channel{std::nullopt, static_cast<double>(std::max(low, last_rough)),
                                 latency_};
      Index& best = last_rough < low ? best_smooth : best_rough;
      best = std::min(best, plans_[plan].stalls(channel).total());
    }
    return best_smooth <= best_rough;
  }

  const std::vector<StagePlan>& plans_;
  Index latency_;
  std::vector<std::optional<Index>> needs_;
};

}  // namespace

StagePlan::StagePlan(const Demand& demand, const Stages& stages) : stages_(stages) {
  const auto bytes_during = [&](Index stage) {
    const Transfers transfers = transfers_during(demand, stages, stage);
    fits_ = fits_ && transfers.fit(demand);
    return transfers.bytes();
  };
  const Index last = stages.count() - 1;
  first_fill_bytes_ = bytes_during(-1);
  last_ = {1, stages.time(last).size(), bytes_during(last)};
  last_write_back_bytes_ = bytes_during(last + 1);
  if (!fits_) return;
  stages.for_each_kind(demand, last, [&](Index stage, Index count) {
    add({count, stages.time(stage).size(), bytes_during(stage)});
  });
}

void StagePlan::add(const Kind& kind) {
  if (kind.bytes == 0) return;
  const auto same = std::ranges::find_if(kinds_, [&](const Kind& known) {
    return known.bytes == kind.bytes && known.ticks == kind.ticks;
  });
  if (same == kinds_.end()) {
    kinds_.push_back(kind);
  } else {
    same->count += kind.count;
  }
}

std::vector<StagePlan> StagePlan::all_that_fit(const Demand& demand) {
  std::vector<StagePlan> plans;
  for (std::optional<Stages> stages(demand); stages; stages = stages->longer()) {
    StagePlan plan(demand, *stages);
    if (!plan.fits_ && !plans.empty()) break;
    plans.push_back(std::move(plan));
  }
  return plans;
}

StallCounts StagePlan::stalls(const MemorySystem& memory) const {
  __int128_t between = 0;
  for (const Kind& kind : kinds_) {
    between += __int128_t{kind.count} * overrun(memory, kind.bytes, kind.ticks);
  }
  return {capped(memory.transfer_ticks(first_fill_bytes_)), capped(between),
          capped(__int128_t{overrun(memory, last_.bytes, last_.ticks)} +
                 memory.transfer_ticks(last_write_back_bytes_))};
}

std::optional<Index> StagePlan::bandwidth_needed(Index latency) const {
  double needed = 1;
  for (const Kind& kind : kinds_) {
    if (kind.ticks <= latency) return std::nullopt;
    needed =
        std::max(needed, kind.bytes * kRoundingSlack / static_cast<double>(kind.ticks - latency));
  }
  return static_cast<Index>(std::ceil(needed));
}

double StagePlan::largest_transfer() const {
  double largest = std::max({first_fill_bytes_, last_.bytes, last_write_back_bytes_});
  for (const Kind& kind : kinds_) largest = std::max(largest, kind.bytes);
  return largest;
}

double bytes_during(const Demand& demand, const Stages& stages, Index stage) {
  return transfers_during(demand, stages, stage).bytes();
}

Index stall_after(const Demand& demand, const Stages& stages, Index stage,
                  const MemorySystem& memory) {
  return overrun(memory, bytes_during(demand, stages, stage), stages.time(stage).size());
}

std::optional<Index> stall_free_bandwidth(const std::vector<StagePlan>& plans, Index latency) {
  const RoughSearch search(plans, latency);
  const Index highest = search.highest_of_interest();
  const Index rough = search.highest_within(1, highest);
  return rough == highest ? std::nullopt : std::optional(rough + 1);
}

const StagePlan& quickest_plan(const std::vector<StagePlan>& plans, const MemorySystem& memory) {
  const StagePlan* best = nullptr;
  std::pair<Index, Index> fewest;
  for (const StagePlan& plan : plans) {
    const StallCounts stalls = plan.stalls(memory);
    const std::pair rank{stalls.total(), stalls.between_stages};
    if (best != nullptr && rank >= fewest) continue;
    best = &plan;
    fewest = rank;
  }
  return best != nullptr ? *best : plans.at(0);
}

}  // namespace systolic
