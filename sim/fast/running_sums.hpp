#pragma once

#include <atomic>
#include <optional>

#include "sim/engine.hpp"
#include "sim/fast/multiplier.hpp"
#include "sim/fast/wavefront.hpp"

namespace systolic::fast {

/// Each output's sum so far. Large blocks are shared among threads by output, never along k, so
/// the thread count cannot change a bit.
class RunningSums final : public ProductSink {
 public:
  /// The problem must outlive this.
  RunningSums(const Problem& problem, EngineOptions options);

  void on_block(const Block& block) override;
  void on_diagonal(const Diagonal& diagonal) override;

  const Matrix& matrix() const { return sums_; }
  Matrix take_matrix() { return std::move(sums_); }
  MacCounts macs() const { return macs_; }

 private:
  void add_block(const Multiplier& multiplier, const Block& block, int threads);
  void report_progress(Index products, bool on_calling_thread);

  const Problem& problem_;
  EngineOptions options_;
  Matrix sums_;
  /// Which outputs a product has reached is the boolean product of the operands' presence.
  std::optional<Problem> presence_problem_;
  std::vector<std::unique_ptr<Multiplier>> multipliers_;
  MacCounts macs_;
  std::atomic<Index> work_done_ = 0;
};

}  // namespace systolic::fast
