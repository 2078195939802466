#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/names.hpp"

namespace systolic {

/// One `key = value` line. Its readers throw an InputError that names the file, line and key.
struct IniEntry {
  std::string file;
  Index line = 0;
  /// As written. Entries before the first section have an empty one.
  std::string section;
  std::string key;
  /// Without quotes or a remark.
  std::string value;

  /// Case does not matter, nor `-` against `_`.
  bool is(std::string_view in_section, std::string_view with_key) const;

  Index count(Index least, Index most) const;
  /// Finite.
  double number(double least, double most) const;
  /// `true`, `yes`, `on`, `1` and their opposites.
  bool boolean() const;
  /// What `parse(value)` returns; an InputError from it gets the place.
  template <class Parse>
  auto parsed(const Parse& parse) const {
    try {
      return parse(value);
    } catch (const InputError& error) {
      fail(error.what());
    }
  }
  template <class Enum, std::size_t Count>
  Enum choice(const EnumNames<Enum, Count>& names) const {
    return parsed([&](std::string_view text) { return names.parse(text); });
  }
  /// An entry for each item of a value with commas; at least one.
  std::vector<IniEntry> items() const;

  /// `FILE, line N: KEY: text`.
  std::string placed(std::string_view text) const;
  [[noreturn]] void fail(std::string_view cause) const;
};

/// `[section]` and `key = value` or `key: value` lines, with `#` and `;` remarks.
///
///     const IniFile file("chip.cfg");
///     const Index rows = file.require("array", "rows").count(1, 1024);
class IniFile {
 public:
  /// Throws an InputError for any other line, and for a key that a section has twice.
  explicit IniFile(const std::filesystem::path& path);
  explicit IniFile(InputFile file);

  const std::string& name() const { return name_; }
  /// In the file's order.
  std::span<const IniEntry> entries() const { return entries_; }
  /// Whether the section has any entry.
  bool has_section(std::string_view section) const;

  /// Null if there is none.
  const IniEntry* find(std::string_view section, std::string_view key) const;
  const IniEntry& require(std::string_view section, std::string_view key) const;

 private:
  std::string name_;
  std::vector<IniEntry> entries_;
  Index last_line_ = 1;
};

}  // namespace systolic
