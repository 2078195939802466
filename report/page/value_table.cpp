#include "report/page/value_table.hpp"

#include "matrix/number_format.hpp"

namespace systolic::page {
namespace {

// Three of these tell apart twice as many values as the largest page has.
constexpr std::string_view kDigits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ!#$%()*+,-./:;=?@[]";
constexpr Index kBase = kDigits.size();

}  // namespace

void ValueTable::append(std::string& codes, Word word, Encoding encoding) {
  const auto [entry, is_new] =
      codes_.at(static_cast<std::size_t>(encoding.dtype)).try_emplace(word, next_code_);
  if (is_new) {
    ++next_code_;
    append_number(texts_, word, encoding);
    texts_ += ' ';
  }
  append_code(codes, entry->second);
}

void ValueTable::append_code(std::string& codes, Index code) {
  codes += {kDigits.at(code / kBase / kBase), kDigits[code / kBase % kBase], kDigits[code % kBase]};
}

Json ValueTable::json() const { return {{"digits", kDigits}, {"texts", texts_}}; }

}  // namespace systolic::page
