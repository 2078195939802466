#include "chip/config/settings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/cells.hpp"
#include "base/error.hpp"
#include "chip/config/config.hpp"
#include "matrix/number_parse.hpp"

namespace systolic {
namespace {

using Text = std::string_view;

struct Preset {
  Text name;
  Hardware hardware;
  MemorySystem memory;
  double clock_mhz;
};

constexpr Index kKilobyte = 1024;
constexpr Index kMegabyte = kKilobyte * kKilobyte;

// docs/memory.md gives the sources.
constexpr std::array kPresets{
    Preset{"tpu-v1",
           {ArraySize{256, 256}, Dataflow::kWeightStationary, Readout::kParallel, true},
           {Scratchpads{24 * kMegabyte, 256 * kKilobyte, 4 * kMegabyte}, 34e9 / 700e6, 0},
           700},
    Preset{"edge",
           {ArraySize{32, 32}, Dataflow::kOutputStationary, Readout::kParallel, true},
           {Scratchpads{512 * kKilobyte, 256 * kKilobyte, 128 * kKilobyte}, 16, 100},
           800}};

void apply_preset(Chip& chip, Text name, const Messages& /*messages*/) {
  std::array<Text, kPresets.size()> names;
  std::ranges::transform(kPresets, names.begin(), &Preset::name);
  const Preset& preset = kPresets.at(find_name("preset", name, names));
  chip.hardware = preset.hardware;
  chip.memory = preset.memory;
  chip.clock_mhz = preset.clock_mhz;
}

constexpr std::array kSettings{
    Setting{"preset", "NAME", "Hardware by name [tpu-v1 edge]; a config and flags override it",
            apply_preset},
    Setting{
        "config", "FILE", "Hardware from a file, ours or SCALE-Sim's; flags override it",
        [](Chip& chip, Text path, const Messages& messages) { read_config(path, chip, messages); }},
    Setting{"array", "RxC", "Size of the array; larger problems are folded",
            [](Chip& chip, Text text, const Messages&) {
              chip.hardware.array = ArraySize::parse(text);
            }},
    Setting{"dataflow", "NAME", "What stays in the PE: C (default), B or A [os ws is]",
            [](Chip& chip, Text text, const Messages&) {
              chip.hardware.dataflow = kDataflowNames.parse(text);
            }},
    Setting{"overlap", "yes|no", "Start a fold while the last is still in the array",
            [](Chip& chip, Text text, const Messages&) {
              chip.hardware.overlap = parse_yes_or_no(text);
            }},
    Setting{"readout", "NAME",
            "Under os, read sums in place (default) or shift them south [parallel shift]",
            [](Chip& chip, Text text, const Messages&) {
              chip.hardware.readout = kReadoutNames.parse(text);
            }},
    Setting{"sram-kb", "A,B,C", "The three scratchpads, or one size for each (default: inf)",
            [](Chip& chip, Text text, const Messages&) {
              chip.memory.sram_bytes = parse_scratchpads(text);
            }},
    Setting{"dram-bandwidth", "BYTES", "Bytes that the DRAM channel moves a tick (default: inf)",
            [](Chip& chip, Text text, const Messages&) {
              chip.memory.dram_bandwidth = parse_bandwidth(text);
            }},
    Setting{"dram-latency", "TICKS", "Ticks before the channel answers (default 0)",
            [](Chip& chip, Text text, const Messages&) {
              chip.memory.dram_latency = parse_latency(text);
            }},
    Setting{"clock-mhz", "MHZ", "The array's clock, to give ticks as seconds too",
            [](Chip& chip, Text text, const Messages&) {
              chip.clock_mhz = parse_amount(text, 1e-6, "a frequency; write one like 700");
            }},
    Setting{"energy-table", "FILE", "Prices that replace those of the 45 nm energy table",
            [](Chip& chip, Text path, const Messages&) { read_energy_table(path, chip); }}};

}  // namespace

std::span<const Setting> chip_settings() { return kSettings; }

void apply_setting(Chip& chip, Text name, Text text, const Messages& messages) {
  std::array<Text, kSettings.size()> names;
  std::ranges::transform(kSettings, names.begin(), &Setting::name);
  kSettings.at(find_name("setting", name, names)).apply(chip, text, messages);
}

double parse_amount(Text text, double least, Text what) {
  constexpr double kMost = 1e15;
  const bool has_digits = text.find_first_of("0123456789") != Text::npos;
  if (const auto word = parse_number(trim(text), {{DType::kFloat64}}); word && has_digits) {
    const auto value = from_word<double>(*word);
    if (value >= least && value <= kMost) return value;
  }
  throw InputError(fmt::format("{} is not {}", quote(text), what));
}

std::optional<Scratchpads> parse_scratchpads(Text text) {
  if (normalize_name(trim(text)) == "inf") return std::nullopt;
  std::vector<Cell> sizes;
  split_cells(text, text.find(':') == Text::npos ? ',' : ':', sizes);
  if (sizes.size() != 1 && sizes.size() != 3) {
    throw InputError(fmt::format(
        "{} has {} sizes; give one for all three scratchpads, or A, B and C, as in 64,64,32",
        quote(text), sizes.size()));
  }
  const auto bytes = [&](std::size_t index) {
    const Text size = sizes[index % sizes.size()].text;
    return static_cast<Index>(parse_amount(size, 0, "a size in kB; write one like 64") * kKilobyte);
  };
  return Scratchpads{bytes(0), bytes(1), bytes(2)};
}

std::optional<double> parse_bandwidth(Text text) {
  if (normalize_name(trim(text)) == "inf") return std::nullopt;
  return parse_amount(text, 1e-9, "a bandwidth; write bytes a tick from 1e-9 to 1e15, or inf");
}

Index parse_latency(Text text) {
  const auto ticks = parse_count(trim(text));
  if (!ticks) {
    throw InputError(fmt::format("{} is not a latency; write whole ticks, like 100", quote(text)));
  }
  MemorySystem{.dram_latency = *ticks}.validate();
  return *ticks;
}

bool parse_yes_or_no(Text text) {
  const std::string name = normalize_name(text);
  if (name == "true" || name == "false") return name == "true";
  constexpr std::array<Text, 2> kAnswers{"no", "yes"};
  return find_name("answer", text, kAnswers) == 1;
}

}  // namespace systolic
