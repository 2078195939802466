#include "sim/open/modules.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace systolic::open_detail {

UserPeModule::UserPeModule(const sc_core::sc_module_name& name, Netlist& netlist,
                           const ModuleContext& context, Index pe)
    : ClockedModule(name, netlist),
      inputs(context.blueprint.inputs.per_pe()),
      outputs(context.blueprint.outputs.per_pe()),
      context_(context),
      pe_(context.pes[pe]),
      at_(context.blueprint.position(pe)) {}

void UserPeModule::on_clock() {
  auto input = inputs.begin();
  for (const Member& member : context_.blueprint.inputs.members())
    member.port_in(pe_) = {(input++)->read()};
  for (const Member& member : context_.blueprint.outputs.members()) member.port_in(pe_) = {};
  try {
    context_.pes.step(pe_, context_.tick, at_);
  } catch (...) {
    drive_outputs();
    check_no_empty_read();
    throw;
  }
  drive_outputs();
  check_nothing_dropped();
}

void UserPeModule::drive_outputs() {
  auto output = outputs.begin();
  for (const Member& member : context_.blueprint.outputs.members())
    (output++)->write(member.port_in(pe_).cell);
}

/// A port does not know its own name, so its error is told again from here.
void UserPeModule::check_no_empty_read() const {
  for (const Member& member : context_.blueprint.members) {
    if (member.role == Field::Role::kState) continue;
    if (member.port_in(pe_).read_while_empty) {
      throw InputError(
          fmt::format("{} is read while empty; test it first, or use value_or", place_of(member)));
    }
  }
}

void UserPeModule::check_nothing_dropped() const {
  for (const Member& member : context_.blueprint.inputs.members()) {
    const Port& port = member.port_in(pe_);
    if (!port.cell.full || port.used) continue;
    std::string value;
    member.append_json(value, port.cell);
    throw InputError(
        fmt::format("{} holds {}, which step did not read; read it, or drop it with {}.ignore()",
                    place_of(member), value, member.name));
  }
  for (const Member& member : context_.blueprint.outputs.members()) {
    if (member.port_in(pe_).overwritten) {
      throw InputError(
          fmt::format("{} is written twice, which would lose a value; write it once in a step",
                      place_of(member)));
    }
  }
}

std::string UserPeModule::place_of(const Member& member) const {
  return fmt::format("at tick {}, {}.{}", context_.tick, at_.name(), member.name);
}

void DelayModule::on_clock() {
  const Index tick = context_.tick;
  if (!values_.empty() && values_.front().tick == tick) values_.pop_front();
  // What is read now was written on the last edge.
  if (const Cell cell = in.read(); cell.full) values_.push_back({tick - 1 + latency_, cell.word});
  const bool due = !values_.empty() && values_.front().tick == tick + 1;
  out.write(due ? Cell{values_.front().value, true} : Cell{});
}

}  // namespace systolic::open_detail
