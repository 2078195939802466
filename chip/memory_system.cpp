#include "chip/memory_system.hpp"

#include <algorithm>
#include <cmath>

#include "base/checked.hpp"

namespace systolic {
namespace {

constexpr double kLongestTransfer = 0x1p62;
constexpr Index kLongestLatency = Index{1} << 40;

}  // namespace

void MemorySystem::validate() const {
  if (dram_bandwidth && !(*dram_bandwidth > 0 && std::isfinite(*dram_bandwidth))) {
    throw InputError("the DRAM bandwidth must be a number of bytes a tick above 0");
  }
  if (dram_latency < 0 || dram_latency > kLongestLatency) {
    throw InputError("the DRAM latency must be from 0 to 2^40 ticks");
  }
  if (dram && dram_bandwidth) {
    throw InputError(std::string(kDramHasBandwidth));
  }
  if (sram_banks && (*sram_banks < 1 || *sram_banks > kMostSramBanks)) {
    throw InputError("‹sram-banks› must be from 1 to 65536");
  }
}

Index MemorySystem::transfer_ticks(double bytes) const {
  if (bytes <= 0) return 0;
  if (!dram_bandwidth) return dram_latency;
  const double exact = std::min(bytes / *dram_bandwidth, kLongestTransfer);
  // The slack must stay below a tick, however long the transfer.
  return dram_latency +
         static_cast<Index>(std::ceil(std::max(exact * kRoundingSlack, exact - 0.25)));
}

Index DramCounts::total() const {
  return checked_sum(a_read_bytes, b_read_bytes, c_write_bytes, c_read_bytes);
}

DramCounts& DramCounts::operator+=(const DramCounts& other) {
  return *this = {checked_sum(a_read_bytes, other.a_read_bytes),
                  checked_sum(b_read_bytes, other.b_read_bytes),
                  checked_sum(c_write_bytes, other.c_write_bytes),
                  checked_sum(c_read_bytes, other.c_read_bytes)};
}

}  // namespace systolic
