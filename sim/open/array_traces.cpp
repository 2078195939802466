#include "sim/open/array_traces.hpp"

#include <fmt/format.h>

#include "sim/trace/vcd_dump.hpp"

namespace systolic::open_detail {
namespace {

using Role = Field::Role;

VcdDump start_dump(OutputFile& file, const Blueprint& blueprint) {
  std::vector<VcdSignal> signals;
  for (const Member& member : blueprint.members) {
    signals.push_back(VcdSignal::of(member.name, member.dtype));
    if (member.role != Role::kState) signals.push_back({member.name + "_valid"});
  }
  std::vector<Element> pes;
  for (const Position at : blueprint.space) pes.push_back({at.row, at.col});
  return {file, fmt::format("an open array of {} PEs", pes.size()), {}, std::move(signals), pes};
}

class VcdTrace final : public ArrayTrace {
 public:
  VcdTrace(const std::filesystem::path& path, const Blueprint& blueprint)
      : ArrayTrace(path), blueprint_(blueprint), dump_(start_dump(file(), blueprint)) {}

  void on_state(const Frame& state) override {
    if (dump_.needs_all()) on_tick(state, {});
  }

  /// Looks at every PE, since a port that falls empty is a change but no activity.
  void on_tick(const Frame& after, std::span<const Index> /*active*/) override {
    dump_.begin_tick(after.tick, {});
    const bool all = dump_.needs_all();
    std::size_t at = 0;
    for (Index pe = 0; pe < blueprint_.space.size(); ++pe) {
      dump_.change_pe(pe, [&](const auto& write) {
        std::size_t signal = 0;
        for (const Member& member : blueprint_.members) {
          const Cell cell = after.cells[at];
          const bool is_port = member.role != Role::kState;
          if (all || cell != shown_[at]) write(signal, cell.word, cell.full);
          if (is_port && (all || cell.full != shown_[at].full))
            write(signal + 1, Word{cell.full}, true);
          signal += is_port ? 2 : 1;
          ++at;
        }
      });
    }
    dump_.end_tick();
    shown_ = after.cells;
  }

 private:
  const Blueprint& blueprint_;
  VcdDump dump_;
  std::vector<Cell> shown_;
};

class EventTrace final : public ArrayTrace {
 public:
  EventTrace(const std::filesystem::path& path, const Blueprint& blueprint)
      : ArrayTrace(path), blueprint_(blueprint) {}

  void on_tick(const Frame& after, std::span<const Index> active) override {
    for (const Index pe : active) {
      const Position at = blueprint_.position(pe);
      const auto cells = std::span(after.cells).subspan(pe * blueprint_.members.size());
      std::string line =
          fmt::format(R"({{"tick":{},"row":{},"col":{})", after.tick, at.row, at.col);
      append_group(line, "in", Role::kInput, cells);
      append_group(line, "out", Role::kOutput, cells);
      append_group(line, "state", Role::kState, cells);
      file().write(line += "}\n");
    }
  }

 private:
  void append_group(std::string& line, std::string_view key, Role role,
                    std::span<const Cell> cells) const {
    line.append(",\"").append(key).append("\":{");
    for (std::size_t at = 0; at < blueprint_.members.size(); ++at) {
      const Member& member = blueprint_.members[at];
      if (member.role != role) continue;
      line.append(line.back() == '{' ? "\"" : ",\"").append(member.name).append("\":");
      member.append_json(line, cells[at]);
    }
    line += '}';
  }

  const Blueprint& blueprint_;
};

}  // namespace

Frame::Frame(const Blueprint& blueprint, const PeStore& pes, Index at_tick) : tick(at_tick) {
  cells.reserve(blueprint.space.size() * blueprint.members.size());
  for (Index pe = 0; pe < blueprint.space.size(); ++pe) {
    for (const Member& member : blueprint.members) cells.push_back(member.read(pes[pe]));
  }
}

std::vector<Index> active_pes(const Blueprint& blueprint, const Frame& before, const Frame& after) {
  std::vector<Index> active;
  std::size_t at = 0;
  for (Index pe = 0; pe < blueprint.space.size(); ++pe) {
    bool is_active = false;
    for (const Member& member : blueprint.members) {
      is_active |=
          member.role == Role::kState ? after.cells[at] != before.cells[at] : after.cells[at].full;
      ++at;
    }
    if (is_active) active.push_back(pe);
  }
  return active;
}

std::unique_ptr<ArrayTrace> make_vcd_trace(const std::filesystem::path& path,
                                           const Blueprint& blueprint) {
  return std::make_unique<VcdTrace>(path, blueprint);
}

std::unique_ptr<ArrayTrace> make_event_trace(const std::filesystem::path& path,
                                             const Blueprint& blueprint) {
  return std::make_unique<EventTrace>(path, blueprint);
}

}  // namespace systolic::open_detail
