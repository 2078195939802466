#pragma once

#include <cstddef>
#include <span>

#include "sim/open/ports.hpp"
#include "sim/open/space.hpp"

namespace systolic::open_detail {

/// The PEs of an array with their type erased, in the order of its space.
struct PeStore {
  std::byte* first = nullptr;
  Index stride = 0;
  void (*step)(void* pe, Index tick, Position at) = nullptr;

  std::byte* operator[](Index pe) const { return first + pe * stride; }
};

/// How far into a PE a member lies.
Index offset_within(const void* pe, const void* member);

struct Member : Field {
  Index offset = 0;

  Port& port_in(std::byte* pe) const { return *reinterpret_cast<Port*>(pe + offset); }
  /// State is always full.
  Cell read(std::byte* pe) const;
  void append_json(std::string& text, Cell cell) const;
};

/// A port of one PE, as users' code points at it.
struct PortAt {
  Index offset = 0;
  Position at;
};

/// Numbers the inputs, or the outputs, of a whole array: PE by PE, in the order of `fields`.
class PortTable {
 public:
  PortTable(const Space& space, std::span<const Member> members, Field::Role role);

  Index size() const { return space_.size() * per_pe(); }
  Index per_pe() const { return std::ssize(members_); }
  std::span<const Member> members() const { return members_; }

  /// The port's place among those of one PE.
  Index kind_of(Index offset) const;
  Index number_of(PortAt port) const {
    return space_.index_of(port.at) * per_pe() + kind_of(port.offset);
  }
  /// As in `pe_0_1.x_in`.
  std::string name_of(Index number) const;

 private:
  const Space& space_;
  std::vector<Member> members_;
};

/// What an array is made of, which never changes: a space, and the members of a PE.
struct Blueprint {
  /// Throws an InputError unless `fields` gives distinct names to members of the first PE, and to
  /// all of its `port_count` ports.
  Blueprint(Space pe_space, const PeStore& pes, const Fields& fields, Index port_count);
  Blueprint(const Blueprint&) = delete;
  Blueprint& operator=(const Blueprint&) = delete;

  Position position(Index pe) const { return space.begin()[pe]; }

  Space space;
  std::vector<Member> members;
  PortTable inputs;
  PortTable outputs;
};

}  // namespace systolic::open_detail
