#include "chip/tiled/search.hpp"

#include <cmath>
#include <map>

#include "chip/tiled/run_time.hpp"

namespace systolic {
namespace {

using enum Dimension;

class TilingSearch {
 public:
  TilingSearch(const Chip& chip, const ProductWork& work, Rank limit)
      : untiled_(work.shape, chip.hardware),
        setting_(work, untiled_, chip.memory),
        dram_(chip.dram_timings()),
        sizes_{{{{setting_, kM}, {setting_, kK}, {setting_, kN}}}},
        bounds_(setting_, chip, untiled_),
        ranks_by_ticks_(chip.mapping.objective.value_or(Objective::kTicks) == Objective::kTicks),
        limit_(std::move(limit)) {}

  std::optional<Tiling> run() {
    std::vector<Branch> roots;
    // A loop over one tile has no effect wherever it stands, so those stand outermost.
    for (std::size_t whole = 4; whole-- > 0;) {
      std::array order = kDimensions;
      do {
        TilingBox box{order, {}};
        for (std::size_t loop = 0; loop < 3; ++loop) {
          const TileSizes& sizes = sizes_[order[loop]];
          box.sizes[order[loop]] = loop < whole ? sizes.whole() : sizes.cut();
        }
        if (is_root(box, whole)) roots.push_back({bounds_.of(box), box});
      } while (std::ranges::next_permutation(order).found);
    }
    std::ranges::stable_sort(roots, {}, &Branch::bound);
    for (const Branch& root : roots) explore(root);
    return best_;
  }

  /// That of the best so far.
  Rank limit() const { return limit_; }

 private:
  struct Branch {
    Rank bound;
    TilingBox box;
  };

  bool is_root(const TilingBox& box, std::size_t whole) const {
    if (!std::is_sorted(box.order.begin(), box.order.begin() + whole) ||
        std::ranges::count(box.sizes.values, nullptr) > 0) {
      return false;
    }
    return setting_.mode.holds_operand() || box.sizes[kK]->tiles == 1 || box.order[2] == kK;
  }

  bool can_win(Rank rank) const {
    return std::isfinite(rank.first) && (best_ ? rank < limit_ : rank <= limit_);
  }

  void explore(const Branch& branch) {
    if (!can_win(branch.bound)) return;
    const auto spread = [&](Dimension dimension) {
      const SizeRange& range = *branch.box.sizes[dimension];
      return static_cast<double>(range.largest) / static_cast<double>(range.smallest);
    };
    const Dimension widest = std::ranges::max(kDimensions, {}, spread);
    const SizeRange& range = *branch.box.sizes[widest];
    if (range.lower == nullptr) return evaluate(branch.box);
    Branch first = branch;
    Branch second = branch;
    first.box.sizes[widest] = range.upper;
    second.box.sizes[widest] = range.lower;
    first.bound = bounds_.of(first.box);
    second.bound = bounds_.of(second.box);
    if (second.bound < first.bound) std::swap(first, second);
    explore(first);
    explore(second);
  }

  void evaluate(const TilingBox& box) {
    const Tiling tiling{{{box.sizes[kM]->largest, box.sizes[kK]->largest, box.sizes[kN]->largest}},
                        box.order};
    TileLoops loops(setting_, tiling, windows(tiling.tile[kM]));
    loops.keep_what_fits();
    if (loops.lag() > TileLoops::kLongestLag ||
        !std::ranges::all_of(kMatrixRoles, [&](MatrixRole matrix) { return loops.fits(matrix); })) {
      return;
    }
    const DramCounts traffic = loops.traffic();
    double most_ticks = limit_.first;
    if (!ranks_by_ticks_) {
      const double objective = bounds_.rank(box, 0, traffic).first;
      if (objective > limit_.first) return;
      most_ticks = objective < limit_.first ? HUGE_VAL : limit_.second;
    }
    const Index ticks = RunTime(loops, dram_ ? &*dram_ : nullptr, most_ticks).total();
    const Rank rank = bounds_.rank(box, static_cast<double>(ticks), traffic);
    if (ticks == RunTime::kTooLong || !can_win(rank)) return;
    limit_ = rank;
    best_ = loops.tiling();
  }

  InputWindows windows(Index tile) {
    if (!setting_.has_windows) return {};
    return windows_.try_emplace(tile, *setting_.work.convolution, tile).first->second;
  }

  Schedule untiled_;
  TileSetting setting_;
  std::optional<DramTimings> dram_;
  ByDimension<TileSizes> sizes_;
  SearchBounds bounds_;
  bool ranks_by_ticks_;
  std::map<Index, InputWindows> windows_;
  Rank limit_;
  std::optional<Tiling> best_;
};

}  // namespace

std::optional<Tiling> search_tilings(const Chip& chip, const ProductWork& work, Rank limit) {
  TilingSearch search(chip, work, limit);
  const std::optional<Tiling> best = search.run();
  if (!work.has_windows()) return best;
  limit = search.limit();
  if (best) limit.second = std::nextafter(limit.second, 0.0);
  std::optional<Tiling> unrolled = TilingSearch(chip, work.under({.unrolls = true}), limit).run();
  if (unrolled) unrolled->unrolls = true;
  return unrolled ? unrolled : best;
}

}  // namespace systolic
