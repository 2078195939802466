#include "report/page/document.hpp"

#include <fmt/format.h>

#include "base/embedded_file.hpp"
#include "base/setting_names.hpp"

namespace systolic::page {

std::span<const EmbeddedFile> page_files();

namespace {

/// The script's files are modules, so that linters can follow them. Without their imports they
/// make one module, which needs no other file.
void append_module(std::string& script, std::string_view text) {
  while (!text.empty()) {
    const bool is_import = text.starts_with("import ");
    const std::size_t end = std::min(text.find(is_import ? ';' : '\n'), text.size() - 1) + 1;
    if (!is_import) script += spelled(text.substr(0, end));
    text.remove_prefix(end);
  }
}

/// Nothing in JSON without a `<` can end the element that holds it.
std::string without_markup(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char letter : json) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace

std::string document(std::string_view json) {
  std::string_view shell;
  std::string style;
  std::string script;
  for (const auto& [name, text] : page_files()) {
    if (name.ends_with(".html")) shell = text;
    if (name.ends_with(".css")) style += text;
    if (name.ends_with(".js")) append_module(script, text);
  }
  return fmt::format(fmt::runtime(shell), fmt::arg("style", style), fmt::arg("script", script),
                     fmt::arg("data", without_markup(json)));
}

}  // namespace systolic::page
