#include "sim/open/blueprint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/error.hpp"
#include "sim/trace/event_writer.hpp"

namespace systolic::open_detail {
namespace {

/// Names go into waveforms and JSON as they are.
void check_identifier(const std::string& name) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  if (!name.empty() && std::ranges::all_of(name, is_plain)) return;
  throw InputError(
      fmt::format("{} cannot name a field of a PE; use letters, digits and _", quote(name)));
}

std::vector<Member> find_members(const PeStore& pes, const Fields& fields, Index port_count) {
  std::vector<Member> members;
  std::set<std::string> names;
  for (const Field& field : fields) {
    check_identifier(field.name);
    const bool is_port = field.role != Field::Role::kState;
    if (!names.insert(field.name).second ||
        (is_port && !names.insert(field.name + "_valid").second)) {
      throw InputError(fmt::format(
          "the name of the field {} is taken, as is each port's with _valid added; choose another",
          field.name));
    }
    const Index offset = offset_within(pes.first, field.address);
    if (offset < 0 || offset >= pes.stride) {
      throw InputError(
          fmt::format("the field {} lies outside the PE; name only its own members", field.name));
    }
    if (const auto same = std::ranges::find(members, offset, &Member::offset);
        same != members.end()) {
      throw InputError(fmt::format("the fields {} and {} are one member; name each once",
                                   same->name, field.name));
    }
    members.push_back({field, offset});
    port_count -= is_port ? 1 : 0;
  }
  if (port_count > 0) {
    throw InputError(
        fmt::format("fields() leaves out {} of the PE's ports; name them all", port_count));
  }
  return members;
}

}  // namespace

void fail_to_read(const Port& port) {
  port.read_while_empty = true;
  throw InputError("the port is empty; test it first, or use value_or");
}

Index offset_within(const void* pe, const void* member) {
  return reinterpret_cast<std::intptr_t>(member) - reinterpret_cast<std::intptr_t>(pe);
}

Cell Member::read(std::byte* pe) const {
  if (role != Role::kState) return port_in(pe).cell;
  return visit_dtype(dtype, [&]<class T>(T) {
    BitsOf<T> bits = 0;
    std::memcpy(&bits, pe + offset, sizeof(bits));
    return Cell{bits, true};
  });
}

void Member::append_json(std::string& text, Cell cell) const {
  if (!cell.full) {
    text += "null";
  } else if (is_unsigned) {
    text += std::to_string(cell.word);
  } else {
    append_json_number(text, cell.word, {dtype});
  }
}

PortTable::PortTable(const Space& space, std::span<const Member> members, Field::Role role)
    : space_(space) {
  std::ranges::copy_if(members, std::back_inserter(members_),
                       [role](const Member& member) { return member.role == role; });
}

Index PortTable::kind_of(Index offset) const {
  const auto found = std::ranges::find(members_, offset, &Member::offset);
  if (found == members_.end()) throw InputError("fields() leaves out that port; name it there");
  return found - members_.begin();
}

std::string PortTable::name_of(Index number) const {
  return fmt::format("{}.{}", space_.begin()[number / per_pe()].name(),
                     members_[number % per_pe()].name);
}

Blueprint::Blueprint(Space pe_space, const PeStore& pes, const Fields& fields, Index port_count)
    : space(std::move(pe_space)),
      members(find_members(pes, fields, port_count)),
      inputs(space, members, Field::Role::kInput),
      outputs(space, members, Field::Role::kOutput) {}

}  // namespace systolic::open_detail
