#pragma once

// Numbers as spreadsheets write them, with a decimal comma or with marks between thousands.

#include <optional>
#include <string>
#include <string_view>

namespace systolic {

/// The cell's text with a decimal point and no other mark. `decimal_comma` is the user's word, and
/// `saw_decimal_comma` what other cells have shown. Throws an InputError, without a place, if that
/// leaves the number in doubt.
std::string with_decimal_point(std::string_view text, char separator,
                               std::optional<bool> decimal_comma, bool saw_decimal_comma = false);

/// As in 6.000 between semicolons, which is read as 6 and deserves `kPointsNote`.
bool point_may_group(std::string_view text, char separator, std::optional<bool> decimal_comma);
inline constexpr std::string_view kPointsNote =
    "points are read as decimal marks; if they group thousands, say ‹decimal=comma›";

}  // namespace systolic
