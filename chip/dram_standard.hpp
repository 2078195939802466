#pragma once

#include "base/index.hpp"
#include "base/names.hpp"

namespace systolic {

enum class DramStandard : std::uint8_t { kHbm2, kDdr4, kLpddr4 };
inline constexpr EnumNames<DramStandard, 3> kDramNames{"dram", {"hbm2", "ddr4", "lpddr4"}};

/// A DRAM is timed in nanoseconds, so a chip that states no clock gets this one.
inline constexpr double kDefaultDramClockMhz = 1000;
/// What one access moves, in every standard here.
inline constexpr Index kBurstBytes = 64;

/// A controller may refresh ahead while it is idle, and a run starts with this many in hand.
inline constexpr Index kRefreshesInHand = 2;

/// Times are in ticks. docs/clocked-memory.md names the parts that they are taken from.
struct DramTimings {
  Index banks;
  Index row_bytes;
  Index queue_depth;      ///< The bursts that the controller holds, from request to response.
  double burst;           ///< The data bus's time for one.
  double open;            ///< tRCD: from opening a row to using it.
  double access;          ///< CL: from a read or write command to its data.
  double close;           ///< tRP
  double least_open;      ///< tRAS
  double open_gap;        ///< Between any two rows' opening: tRRD, or a quarter of tFAW if longer.
  double write_recovery;  ///< tWR
  double refresh_interval;  ///< tREFI
  double refresh;           ///< tRFC

  /// An aligned block of this many bytes has each of its rows in a bank of its own.
  Index stripe_bytes() const { return banks * row_bytes; }
  /// Neighbouring rows lie in neighbouring banks, from a start that is hashed against strides.
  Index bank_of(Index row) const {
    std::uint64_t hash = static_cast<std::uint64_t>(row / banks) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 29U) * 0xBF58476D1CE4E5B9 >> 40U;
    return (row + static_cast<Index>(hash)) % banks;
  }
  double peak_bandwidth() const { return kBurstBytes / burst; }
};

DramTimings dram_timings(DramStandard standard, double clock_mhz);

}  // namespace systolic
