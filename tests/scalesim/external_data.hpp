#pragma once

#include <cstdlib>
#include <filesystem>

namespace systolic::test {

/// SCALE-Sim's own topologies and configs, and runs recorded from it. Empty if there are none.
inline std::filesystem::path scalesim_data() {
  const char* const data = std::getenv("SYSTOLIC_EXTERNAL_DATA");
  if (data == nullptr) return {};
  const auto folder = std::filesystem::absolute(data) / "scalesim";
  return std::filesystem::exists(folder) ? folder : std::filesystem::path();
}

}  // namespace systolic::test

#define SKIP_WITHOUT_SCALESIM_DATA() \
  SKIP_UNLESS(!scalesim_data().empty(), "SYSTOLIC_EXTERNAL_DATA names no folder with scalesim/")
