#include "streams/tiling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/cells.hpp"
#include "base/error.hpp"
#include "matrix/number_parse.hpp"

namespace systolic {
namespace {

constexpr std::string_view kDimensionLetters = "mkn";
constexpr std::string_view kMatrixLetters = "abc";

/// Returns what is wrong with the value, if anything.
std::string set_part(Tiling& tiling, const std::string& key, const std::string& value) {
  if (value.find('=') != std::string::npos) return "its parts need commas between them";
  if (key == "order") {
    if (!std::ranges::is_permutation(value, kDimensionLetters)) {
      return "the order must name m, k and n once each, outermost first";
    }
    std::ranges::transform(value, tiling.order.begin(), [](char letter) {
      return kDimensions.at(kDimensionLetters.find(letter));
    });
  } else if (key == "keep") {
    if (value == "none") return "";
    if (value.empty() || value.find_first_not_of(kMatrixLetters) != std::string::npos) {
      return "keep takes any of a, b and c with nothing between them, or none";
    }
    for (const char letter : value) tiling.keeps.values.at(kMatrixLetters.find(letter)) = true;
  } else if (key == "input") {
    tiling.unrolls = value == "unrolled";
    if (!tiling.unrolls && value != "windows") return "input must be windows or unrolled";
  } else if (key.size() == 1 && kDimensionLetters.find(key) != std::string_view::npos) {
    const auto size = parse_count(value);
    if (!size || *size < 1) return fmt::format("{} must be a whole number from 1", key);
    tiling.tile.values.at(kDimensionLetters.find(key)) = std::min(*size, Tiling::kWhole);
  } else {
    return fmt::format("{} is not m, k, n, order, keep or input", quote(key));
  }
  return "";
}

}  // namespace

Tiling Tiling::parse(std::string_view text) {
  Tiling tiling;
  std::vector<Cell> parts;
  split_cells(text, ',', parts);
  std::set<std::string> seen;
  for (const Cell& part : parts) {
    const std::size_t equals = part.text.find('=');
    const std::string key = normalize_name(trim(part.text.substr(0, equals)));
    const std::string fault =
        equals == std::string_view::npos ? fmt::format("{} is not NAME=VALUE", quote(part.text))
        : !seen.insert(key).second
            ? fmt::format("{} is given twice", key)
            : set_part(tiling, key, normalize_name(trim(part.text.substr(equals + 1))));
    if (fault.empty()) continue;
    throw InputError(
        fmt::format("{} is not a mapping: {}; write plain, best, or tiles as in "
                    "m=64,k=32,n=64,order=mnk,keep=a",
                    quote(text), fault));
  }
  return tiling;
}

std::string Tiling::text() const {
  std::string sizes;
  std::string loops;
  std::string kept;
  for (std::size_t at = 0; at < 3; ++at) {
    const Index size = tile.values.at(at);
    if (size < kWhole) sizes += fmt::format("{}={},", kDimensionLetters[at], size);
    loops += kDimensionLetters[static_cast<std::size_t>(order.at(at))];
    if (keeps.values.at(at)) kept += kMatrixLetters[at];
  }
  return fmt::format("{}order={},keep={}{}", sizes, loops, kept.empty() ? "none" : kept,
                     unrolls ? ",input=unrolled" : "");
}

Tiling Tiling::fitted(Shape shape, Dataflow dataflow) const {
  Tiling fit = *this;
  for (const Dimension dimension : kDimensions) {
    const Index side = std::max<Index>(sides_of(shape)[dimension], 1);
    Index& size = fit.tile[dimension];
    size = std::clamp<Index>(size, 1, side);
    if (dimension == array_dimensions(dataflow).step) size = ceil_div(side, ceil_div(side, size));
  }
  return fit;
}

}  // namespace systolic
