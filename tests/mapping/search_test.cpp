#include "chip/planner.hpp"
#include "chip/tiled/tile_sizes.hpp"
#include "tests/support/mapping_cases.hpp"

namespace systolic::test {
namespace {

std::optional<ArrayRun> run_under(Chip chip, const ProductWork& work, Mapping mapping,
                                  bool best_dataflow = false) try {
  chip.mapping = mapping;
  return plan_run(chip, work, best_dataflow);
} catch (const ScratchpadTooSmall&) {
  return std::nullopt;
}

Mapping best(Objective objective = Objective::kTicks) {
  return {Mapping::Policy::kBest, {}, objective};
}
Mapping tiled(const Tiling& tiling) { return {Mapping::Policy::kTiled, tiling}; }
constexpr Mapping kPlain{Mapping::Policy::kPlain};

/// Infinite for what does not fit.
double figure(const std::optional<ArrayRun>& run, Objective objective = Objective::kTicks) {
  if (!run) return HUGE_VAL;
  if (objective == Objective::kEnergy) return run->energy.total();
  return static_cast<double>(objective == Objective::kTicks ? run->total_ticks()
                                                            : run->dram.total());
}

TEST(BestMapping, EqualsAnExhaustiveSearchOnSmallCases) {
  Index tiles_win = 0;
  for (Index seed = 0, cases = 0; cases < 60; ++seed) {
    Random random(seed);
    const ProductWork work = random_work(random, 8);
    Chip chip = random_chip(random, 3, 100);
    const auto [m, k, n] = work.shape;
    if (m * k * n > 150 || std::max(m, k) > TileSizes::kEverySizeUpTo) continue;
    if (++cases % 6 == 0) chip.memory.sram_banks = 2;
    const bool has_plain = !chip.memory.sram_banks;
    std::vector<std::optional<ArrayRun>> all{has_plain ? run_under(chip, work, kPlain)
                                                       : std::nullopt};
    Tiling tiling{.order = kDimensions};
    do {
      for (Index at = 0; at < m * k * n * (work.convolution ? 16 : 8); ++at) {
        tiling.unrolls = at >= m * k * n * 8;
        tiling.tile = {{at / 8 % m + 1, at / 8 / m % k + 1, at / 8 / m / k % n + 1}};
        tiling.keeps = {{(at & 1) != 0, (at & 2) != 0, (at & 4) != 0}};
        if (auto run = run_under(chip, work, tiled(tiling))) all.push_back(std::move(run));
      }
    } while (std::ranges::next_permutation(tiling.order).found);
    for (const Objective objective : {Objective::kTicks, Objective::kEnergy, Objective::kTraffic}) {
      double least = HUGE_VAL;
      for (const auto& run : all) least = std::min(least, figure(run, objective));
      ASSERT_EQ(figure(run_under(chip, work, best(objective)), objective), least)
          << "seed " << seed << ", " << kObjectiveNames[objective];
    }
    tiles_win += figure(run_under(chip, work, best())) < figure(all.front()) ? 1 : 0;
  }
  EXPECT_GT(tiles_win, 10);
}

TEST(BestMapping, IsWithinTwoPercentOfManyRandomOnes) {
  for (Index seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const ProductWork work = random_work(random, 3000);
    const Chip chip = random_chip(random, 64, 1 << 20);
    const auto found = run_under(chip, work, best());
    for (int attempt = 0; attempt < 3000; ++attempt) {
      const auto other = model_if_it_fits(chip, work, random_tiling(random, work, chip.hardware));
      if (!other) continue;
      ASSERT_LE(figure(found), 1.02 * static_cast<double>(other->total_ticks()))
          << describe(*other);
    }
  }
}

TEST(BestMapping, IsNeverWorseThanPlainAndCanBeGivenBack) {
  for (Index seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const ProductWork work = random_work(random, 1000);
    const Chip chip = random_chip(random, 32, 1 << 18);
    const auto objective = static_cast<Objective>(seed % 3);
    const auto found = run_under(chip, work, best(objective));
    ASSERT_LE(figure(found, objective), figure(run_under(chip, work, kPlain), objective)) << seed;
    if (!found) continue;
    Mapping again;
    again.set(found->memory->mapping_text());
    const ArrayRun repeated = run_under(chip, work, again).value();
    ASSERT_EQ(repeated.counts, found->counts) << describe(*found->memory);
    ASSERT_EQ(repeated.dram, found->dram);
    ASSERT_EQ(repeated.memory->mapping_text(), found->memory->mapping_text());
    ASSERT_GE(found->total_ticks(), Schedule(work.shape, chip.hardware).total_ticks());
    ASSERT_GE(figure(found) * chip.memory.dram_bandwidth.value_or(HUGE_VAL) / kRoundingSlack,
              figure(found, Objective::kTraffic));
  }
}

TEST(BestMapping, TakesTheBestOfTheThreeDataflows) {
  for (Index seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const ProductWork work = random_work(random, 500);
    const Chip chip = random_chip(random, 16, 1 << 16);
    const auto objective = static_cast<Objective>(seed % 3);
    double least = HUGE_VAL;
    for (const auto name : kDataflowNames.names) {
      const Chip fixed{with_dataflow(chip.hardware, kDataflowNames.parse(name)), chip.memory};
      least = std::min(least, figure(run_under(fixed, work, best(objective)), objective));
    }
    ASSERT_EQ(figure(run_under(chip, work, best(objective), true), objective), least) << seed;
  }
}

TEST(BestMapping, ABetterMemoryNeverAddsATick) {
  for (Index seed = 0; seed < 120; ++seed) {
    Random random(seed);
    const ProductWork work = random_work(random, 1000);
    Chip chip = random_chip(random, 32, 1 << 14);
    MemorySystem& memory = chip.memory;
    if (seed % 8 == 0) memory = {memory.sram_bytes, {}, 0, static_cast<DramStandard>(seed % 3)};
    const Objective objective = seed % 5 == 0 ? Objective::kTraffic : Objective::kTicks;
    double last = HUGE_VAL;
    for (int step = 0; step < 8; ++step) {
      const double next = figure(run_under(chip, work, best(objective)), objective);
      ASSERT_LE(next, last) << "seed " << seed << ", step " << step;
      last = next;
      if (const Index which = between(random, 0, 4); which < 3 && memory.sram_bytes) {
        Index& size = memory.sram_bytes.value().*
                      std::array{&Scratchpads::a, &Scratchpads::b, &Scratchpads::c}.at(which);
        size += any_size(random, 4 * size);
      } else if (which == 3) {
        memory.dram_latency -= between(random, 0, memory.dram_latency);
      } else if (memory.dram_bandwidth) {
        *memory.dram_bandwidth += static_cast<double>(any_size(random, 100)) / 10;
      }
    }
  }
}

TEST(BestMapping, HasNoCliffWhereTheSumsOutgrowTheirScratchpad) {
  const Chip tpu{{ArraySize{256, 256}, Dataflow::kWeightStationary, Readout::kParallel, true},
                 {Scratchpads{24 << 20, 256 << 10, 4 << 20}, 34e9 / 700e6}};
  const auto ticks = [&](Index m, const Mapping& mapping) {
    return figure(run_under(tpu, {{m, 4096, 4096}}, mapping));
  };
  EXPECT_EQ(ticks(2048, kPlain), 1'337'486);
  EXPECT_EQ(ticks(2049, kPlain), 21'944'596);
  EXPECT_LE(ticks(2049, best()), 1.25 * ticks(2048, best()));
}

TEST(BestMapping, MovesALargeCubeInUnderSevenTenthsOfAGigabyte) {
  for (const bool overlap : {false, true}) {
    const Chip chip{{ArraySize{128, 128}, Dataflow::kWeightStationary, Readout::kParallel, overlap},
                    {Scratchpads{512 << 10, 512 << 10, 512 << 10}, 64}};
    const ProductWork cube{{4096, 4096, 4096}};
    EXPECT_GT(figure(run_under(chip, cube, kPlain), Objective::kTraffic), 4.5e9);
    EXPECT_LE(figure(run_under(chip, cube, best()), Objective::kTraffic), 0.7e9);
  }
}

}  // namespace
}  // namespace systolic::test
