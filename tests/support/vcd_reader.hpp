#pragma once

#include <iterator>
#include <map>
#include <sstream>
#include <string>

namespace systolic::test {

/// Each signal's changes as "time=value ", by full name, whatever the file's spelling of them.
inline std::map<std::string, std::string> parse_vcd(const std::string& text) {
  std::istringstream words(text);
  std::map<std::string, std::string> names;
  std::map<std::string, std::string> changes;
  std::string scope;
  std::string time;
  const auto next = [&] { return *std::istream_iterator<std::string>(words); };
  for (std::string word; words >> word && word != "$enddefinitions";) {
    if (word == "$scope") scope = (next(), next());
    if (word != "$var") continue;
    const std::string id = (next(), next(), next());
    names[id] = scope + "." + next();
  }
  for (std::string word; words >> word;) {
    if (word[0] == '#') time = word.substr(1);
    if (word[0] == '#' || word[0] == '$') continue;
    const bool is_scalar = word[0] != 'b' && word[0] != 'r';
    const std::string id = is_scalar ? word.substr(1) : next();
    std::string value = is_scalar ? word.substr(0, 1) : word.substr(1);
    if (value[0] == 'x') {
      value = "x";
    } else if (word[0] == 'b') {
      value = std::to_string(std::stoull(value, nullptr, 2));
    } else if (word[0] == 'r') {
      value = std::to_string(std::stod(value));
    }
    changes[names.at(id)].append(time).append("=").append(value).append(" ");
  }
  return changes;
}

}  // namespace systolic::test
