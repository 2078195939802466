#include "chip/dram_standard.hpp"

namespace systolic {

DramTimings dram_timings(DramStandard standard, double clock_mhz) {
  // In nanoseconds, in the order of `DramStandard`.
  // clang-format off
  constexpr std::array<DramTimings, 3> kParts{{
      // banks row   queue burst tRCD   CL     tRP    tRAS gap   tWR tREFI tRFC
      {128,    2048, 256,  0.25, 14,    14,    14,    34,  0.94, 16, 3900, 260},
      {16,     8192, 64,   2.5,  13.75, 13.75, 13.75, 32.5, 5.31, 15, 7800, 350},
      {8,      4096, 64,   5,    18,    18,    18,    42,  10,   18, 3904, 280}}};
  // clang-format on
  DramTimings part = kParts.at(static_cast<std::size_t>(standard));
  for (double* time :
       {&part.burst, &part.open, &part.access, &part.close, &part.least_open, &part.open_gap,
        &part.write_recovery, &part.refresh_interval, &part.refresh}) {
    *time *= clock_mhz / 1000;
  }
  return part;
}

}  // namespace systolic
