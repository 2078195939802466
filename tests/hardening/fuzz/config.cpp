#include "chip/config/scalesim_config.hpp"
#include "tests/hardening/fuzz/support/checks.hpp"

void systolic::fuzz::try_input(const std::string& bytes) {
  const IniFile file(InputFile("input", bytes));
  for (const IniEntry& entry : file.entries()) {
    require(file.find(entry.section, entry.key) == &entry, "an entry is found by its key");
    require(!entry.items().empty(), "a value has an item");
  }
  const ScalesimConfig config = read_scalesim_config(file);
  require(config.array.pes() > 0 && config.bandwidth.value_or(1) > 0, "the hardware can be built");
  for (const IniEntry& entry : file.entries()) {
    if (entry.is("energy", entry.key)) require(entry.number(0, 1e9) >= 0, "a number is in range");
  }
}
