#pragma once

// The modelled accelerator as text. Flags, config files, presets and Python's keywords all come
// through here, so a name means the same in each.

#include <span>
#include <string_view>

#include "base/messages.hpp"
#include "chip/chip.hpp"

namespace systolic {

struct Setting {
  std::string_view name;  ///< As its flag, without the dashes.
  std::string_view value_name;
  std::string_view help;
  /// Throws an InputError for text that is no such value.
  void (*apply)(Chip& chip, std::string_view text, const Messages& messages);
};

/// In the order in which to apply them: `preset` and `config` first, since the rest override.
std::span<const Setting> chip_settings();

/// `name` is one of those, with `-` or `_`.
///
///     apply_setting(chip, "sram-kb", "64,64,32");
void apply_setting(Chip& chip, std::string_view name, std::string_view text,
                   const Messages& messages = {});

/// Kilobytes of 1,024 bytes: one size for all three, or `A,B,C`, or `A:B:C`; `inf` is no limit.
std::optional<Scratchpads> parse_scratchpads(std::string_view text);
/// Bytes a tick; `inf` is no limit.
std::optional<double> parse_bandwidth(std::string_view text);
Index parse_latency(std::string_view text);
bool parse_yes_or_no(std::string_view text);
/// A finite number of at least `least`. The error says that the text is not `what`.
double parse_amount(std::string_view text, double least, std::string_view what);

}  // namespace systolic
