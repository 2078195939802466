#include "report/record.hpp"

#include <fmt/format.h>

#include "base/csv_text.hpp"

namespace systolic {
namespace {

struct CellText {
  std::string operator()(std::monostate /*nothing*/) const { return ""; }
  std::string operator()(bool truth) const { return truth ? "1" : "0"; }
  std::string operator()(Index count) const { return std::to_string(count); }
  std::string operator()(double amount) const { return fmt::format("{}", amount); }
  std::string operator()(const std::string& text) const { return csv_text(text); }
};

}  // namespace

std::string csv_header(const Record& record) {
  std::string line;
  for (const auto& [name, field] : record) line.append(name).push_back(',');
  line.back() = '\n';
  return line;
}

std::string csv_row(const Record& record) {
  std::string line;
  for (const auto& [name, field] : record)
    line.append(std::visit(CellText{}, field)).push_back(',');
  line.back() = '\n';
  return line;
}

}  // namespace systolic
