#include "chip/config/settings.hpp"

#include <fmt/format.h>

#include <cmath>
#include <memory>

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

constexpr auto kPresetNames = [] {
  std::array<Text, kPresets.size()> names;
  std::ranges::transform(kPresets, names.begin(), &Preset::name);
  return names;
}();

constexpr std::array<Text, 4> kChannelNames{kDramNames.names[0], kDramNames.names[1],
                                            kDramNames.names[2], "simple"};

std::optional<Index> parse_banks(Text text) {
  if (normalize_name(trim(text)) == "inf") return std::nullopt;
  return parse_count_within(text, 1, kMostSramBanks);
}

/// The number of `34GB/s`, if the text ends so.
std::optional<Text> gigabytes_a_second(Text text) {
  constexpr Text kUnit = "gb/s";
  text = trim(text);
  if (!normalize_name(text).ends_with(kUnit)) return std::nullopt;
  return text.substr(0, text.size() - kUnit.size());
}

/// Sets a chip. Bandwidth and clock depend on each other, and may come in either order.
class ChipEditor {
 public:
  ChipEditor(Chip& chip, Messages messages) : chip_(chip), messages_(std::move(messages)) {
    remember_speed();
  }

  Settings rows() {
    Hardware& hardware = chip_.hardware;
    const auto parse_clock = [](Text text) {
      return parse_amount(text, 1e-6, "a frequency; write one like 700");
    };
    return {
        "Hardware",
        {{"preset", "NAME", "Hardware by name; a config and flags override it",
          [this](Text name) { set_preset(name); }, kPresetNames},
         {"config", "FILE", "Hardware from a file, ours or SCALE-Sim's; flags override it",
          [this](Text path) { set_config(path); }},
         parsed_setting("array", "RxC", "Size of the array; larger problems are folded",
                        hardware.array, ArraySize::parse),
         choice_setting("dataflow", "What stays in the PE: C (default), B or A", kDataflowNames,
                        hardware.dataflow),
         switch_setting("overlap", "Start a fold while the last is still in the array",
                        hardware.overlap, "yes|no"),
         choice_setting("readout", "Under os, read sums in place (default) or shift them south",
                        kReadoutNames, hardware.readout),
         parsed_setting("sram-kb", "A,B,C",
                        "The three scratchpads, or one size for each (default: inf)",
                        chip_.memory.sram_bytes, parse_scratchpads),
         parsed_setting("sram-banks", "N",
                        "Banks of A's scratchpad and of B's, an element wide (default: inf)",
                        chip_.memory.sram_banks, parse_banks),
         {"dram", "NAME", "A DRAM with bursts, banks, rows and refresh (default: simple)",
          [this](Text name) { set_dram(name); }, kChannelNames},
         {"dram-bandwidth", "BYTES",
          "Bytes that the DRAM channel moves a tick, or with a clock as in 34GB/s (default: inf)",
          [this](Text text) { set_bandwidth(text); }},
         parsed_setting("dram-latency", "TICKS", "Ticks before the channel answers (default 0)",
                        chip_.memory.dram_latency, parse_latency),
         parsed_setting("clock-mhz", "MHZ", "The array's clock, to give ticks as seconds too",
                        chip_.clock_mhz, parse_clock),
         {"mapping", "plain|best|SPEC",
          "How the work is tiled: plain (default), best, or as in m=64,k=32,n=64,order=mnk,keep=a",
          [this](Text text) { chip_.mapping.set(text); }},
         choice_setting("objective", "What best makes least (default: ticks)", kObjectiveNames,
                        chip_.mapping.objective),
         {"energy-table", "FILE", "Prices that replace those of the 45 nm energy table",
          [this](Text path) { read_energy_table(path, chip_); }}}};
  }

  void settle(const Settings& given) {
    if (given.has("dram-bandwidth") && given.has("dram") && names_standard_) {
      throw InputError(std::string(kDramHasBandwidth));
    }
    if (given.has("objective") && chip_.policy() != Mapping::Policy::kBest) {
      messages_.note("without ‹mapping=best›, ‹objective› matters only to ‹dataflow=best›");
    }
    if (bandwidth_by_time_) {
      chip_.memory.dram_bandwidth = parse_bandwidth(*bandwidth_by_time_, chip_.clock_mhz);
    } else if (earlier_speed_ && speed() != earlier_speed_) {
      messages_.note(fmt::format(
          "at {0:g} MHz, the DRAM's {1:.4g} bytes a tick are {2:.6g} GB/s and no longer {3:.6g}; "
          "‹dram-bandwidth={3:.6g}GB/s› keeps its speed",
          *chip_.clock_mhz, *chip_.memory.dram_bandwidth, *speed(), *earlier_speed_));
    }
  }

 private:
  /// The DRAM's, in GB/s.
  std::optional<double> speed() const {
    if (!chip_.memory.dram_bandwidth || !chip_.clock_mhz) return std::nullopt;
    return *chip_.memory.dram_bandwidth * *chip_.clock_mhz / 1e3;
  }

  void remember_speed() {
    if (!earlier_speed_) earlier_speed_ = speed();
  }

  void set_preset(Text name) {
    const Preset& preset = kPresets.at(find_name("preset", name, kPresetNames));
    chip_.hardware = preset.hardware;
    chip_.memory = preset.memory;
    chip_.clock_mhz = preset.clock_mhz;
    bandwidth_by_time_.reset();
    earlier_speed_ = speed();
  }

  void set_config(Text path) {
    Settings settings = rows();
    apply_config(path, chip_, settings, messages_);
    remember_speed();
  }

  void set_dram(Text name) {
    chip_.memory.dram.reset();
    names_standard_ = kChannelNames.at(find_name("dram", name, kChannelNames)) != "simple";
    if (!names_standard_) return;
    set_bandwidth("inf");
    chip_.memory.dram = kDramNames.parse(name);
  }

  void set_bandwidth(Text text) {
    chip_.memory.dram.reset();
    // Any clock serves to find a fault in the text now, while its place is known.
    chip_.memory.dram_bandwidth = parse_bandwidth(text, 1000);
    bandwidth_by_time_ = gigabytes_a_second(text) ? std::optional<std::string>(text) : std::nullopt;
    earlier_speed_.reset();
  }

  Chip& chip_;
  Messages messages_;
  bool names_standard_ = false;
  std::optional<std::string> bandwidth_by_time_;
  /// What a preset or config that had both a clock and a bandwidth came to.
  std::optional<double> earlier_speed_;
};

}  // namespace

Settings chip_settings(Chip& chip, const Messages& messages) {
  const auto editor = std::make_shared<ChipEditor>(chip, messages);
  return editor->rows().then([editor](const Settings& given) { editor->settle(given); });
}

void apply_setting(Chip& chip, Text name, Text text, const Messages& messages) {
  Settings settings = chip_settings(chip, messages);
  settings.apply(name, text);
  settings.settle();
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

std::optional<double> parse_bandwidth(Text text, std::optional<double> clock_mhz) {
  if (normalize_name(trim(text)) == "inf") return std::nullopt;
  const auto gigabytes = gigabytes_a_second(text);
  const double amount =
      parse_amount(gigabytes.value_or(text), 1e-9,
                   "a bandwidth; write bytes a tick from 1e-9 to 1e15, or like 34GB/s, or inf");
  if (!gigabytes) return amount;
  if (text.find("Gb") != Text::npos) {
    throw InputError(fmt::format("{} is in bits; write bytes, as in 34GB/s", quote(text)));
  }
  if (!clock_mhz) {
    throw InputError(
        fmt::format("a bandwidth of {} needs a clock, as in ‹clock-mhz=700›", quote(trim(text))));
  }
  return amount * 1e9 / (*clock_mhz * 1e6);
}

Index parse_latency(Text text) {
  const auto ticks = parse_count(trim(text));
  if (!ticks) {
    throw InputError(fmt::format("{} is not a latency; write whole ticks, like 100", quote(text)));
  }
  MemorySystem{.dram_latency = *ticks}.validate();
  return *ticks;
}

}  // namespace systolic
