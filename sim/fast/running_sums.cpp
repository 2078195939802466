#include "sim/fast/running_sums.hpp"

#include "sim/fast/mac_counter.hpp"
#include "sim/parallel.hpp"

namespace systolic::fast {
namespace {

// Fewer products than this take less time than starting a thread.
constexpr Index kProductsPerThread = Index{1} << 21;

/// The `index`th of `count` nearly equal parts.
Range part_of(Range range, Index index, Index count) {
  return {range.begin + range.size() * index / count,
          range.begin + range.size() * (index + 1) / count};
}

}  // namespace

RunningSums::RunningSums(const Problem& problem, EngineOptions options)
    : problem_(problem), options_(std::move(options)), sums_(problem.blank_result()) {
  multipliers_.push_back(make_multiplier(problem, sums_.bytes().data()));
  if (!problem.has_absent_entries()) return;
  presence_problem_.emplace(presence_of(problem.a()), presence_of(problem.b()),
                            OperatorPair{Operator::kOr, Operator::kAnd});
  multipliers_.push_back(make_multiplier(*presence_problem_, sums_.presence().data()));
}

void RunningSums::on_block(const Block& block) {
  const auto threads = static_cast<int>(
      std::clamp<Index>(block.volume() / kProductsPerThread, 1, std::max(options_.threads, 1)));
  for (const auto& multiplier : multipliers_) add_block(*multiplier, block, threads);

  std::vector<MacCounts> counts(threads);
  parallel_for(threads, threads, [&](Index task, bool /*on_calling_thread*/) {
    counts[task] = count_macs(problem_, Block{block.i, part_of(block.s, task, threads), block.j});
  });
  for (const MacCounts part : counts) macs_ += part;
}

void RunningSums::add_block(const Multiplier& multiplier, const Block& block, int threads) {
  const Shape largest = multiplier.largest_block();
  const Index col_parts = ceil_div(block.j.size(), largest.n);
  Index row_parts = ceil_div(block.i.size(), largest.m);
  // Few tasks are cut further until they share out evenly.
  while (row_parts < block.i.size() && row_parts * col_parts < Index{4} * threads &&
         row_parts * col_parts % threads != 0) {
    ++row_parts;
  }
  parallel_for(row_parts * col_parts, threads, [&](Index task, bool on_calling_thread) {
    const Range rows = part_of(block.i, task / col_parts, row_parts);
    const Index first_col = block.j.begin + task % col_parts * largest.n;
    const Range cols = block.j.within({first_col, first_col + largest.n});
    for_each_piece(block.s, largest.k, [&](Range steps) {
      const Block piece{rows, steps, cols};
      multiplier.add_block(piece);
      report_progress(piece.volume(), on_calling_thread);
    });
  });
}

void RunningSums::on_diagonal(const Diagonal& diagonal) {
  for (const auto& multiplier : multipliers_) multiplier->add_diagonal(diagonal);
  macs_ += count_macs(problem_, diagonal);
  report_progress(diagonal.j.size() * std::ssize(multipliers_), true);
}

void RunningSums::report_progress(Index products, bool on_calling_thread) {
  if (!options_.progress) return;
  const Index done = work_done_ += products;
  const auto [m, k, n] = problem_.shape();
  if (!on_calling_thread) return;
  options_.progress(static_cast<double>(done) /
                    static_cast<double>(m * k * n * std::ssize(multipliers_)));
}

}  // namespace systolic::fast
