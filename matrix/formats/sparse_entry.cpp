#include "matrix/formats/sparse_entry.hpp"

#include <fmt/format.h>

namespace systolic {

void store_entry(Matrix& matrix, Element at, std::string_view value, const ReadRules& rules,
                 const LineReader& lines, Index column) {
  auto word = parse_number(value, rules.values);
  if (!word) lines.fail(column, explain_refusal(value, rules.values));
  if (!matrix.presence().empty() && matrix.present(at)) {
    word = rules.combine ? rules.combine(matrix.word(at), *word) : std::nullopt;
    if (!word) {
      lines.fail(0, fmt::format("this entry repeats an earlier one, and the two cannot be "
                                "combined in {}; remove one or choose a wider ‹dtype›",
                                kDTypeNames[matrix.dtype()]));
    }
  }
  matrix.set_word(at, *word);
  matrix.set_present(at, true);
}

}  // namespace systolic
