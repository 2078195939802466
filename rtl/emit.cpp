#include "rtl/emit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "matrix/formats/matrix_file.hpp"
#include "matrix/full_range.hpp"
#include "rtl/corner_products.hpp"
#include "rtl/ports.hpp"
#include "rtl/rtl_engine.hpp"
#include "sim/clocked/clocked_engine.hpp"
#include "sim/systemc/systemc_engine.hpp"

namespace systolic::rtl {
namespace {

using Files = std::map<std::string, OutputFile>;

// A test bench holds all its expected values in memory. The corner products get as many again.
constexpr Index kMaxPeTicks = Index{1} << 24;

struct Field {
  Word value;
  int bits;
};

/// A `$readmemh` line. The fields are given from the lowest bit up.
std::string hex_line(std::initializer_list<Field> fields) {
  std::string line = "\n";
  __uint128_t pending = 0;
  int pending_bits = 0;
  const auto emit_digits = [&](int at_least) {
    for (; pending_bits >= at_least; pending_bits -= 4, pending >>= 4U) {
      line += "0123456789abcdef"[pending & 0xFU];
    }
  };
  for (const Field& field : fields) {
    pending |= __uint128_t{field.value} << pending_bits;
    pending_bits += field.bits;
    emit_digits(4);
  }
  emit_digits(1);
  std::ranges::reverse(line);
  return line;
}

Field flag(bool value) { return {Word{value}, 1}; }

/// Passes everything on to the SystemC grid, and writes down what goes in and what comes of it.
class RecordingGrid final : public Grid {
 public:
  RecordingGrid(const EdgeStreams& streams, Files& files)
      : streams_(streams),
        array_(streams.schedule().array()),
        widths_(streams.problem().a().dtype(), array_),
        grid_(make_systemc_grid(array_, streams.schedule().mode(), streams.problem().semiring())),
        files_(files) {}

  GridActivity clock(const EdgeInputs& inputs) override {
    return clock(inputs, aligned_inputs(streams_, tick_ + 1, inputs));
  }
  ColumnLink south(Index row, Index col) const override { return grid_->south(row, col); }
  PeRegisters registers(Index row, Index col) const override { return grid_->registers(row, col); }

  /// Goes on from where the run ended, with no reset, in files of their own.
  void play(const std::vector<CornerProduct>& products) {
    file_prefix_ = "corner_";
    const DType sums = streams_.problem().semiring().sum_encoding().dtype;
    std::mt19937_64 random(1);
    for (const auto& [streams, takes_any_sums] : products) {
      for (Index tick = 1; tick <= streams.schedule().total_ticks(); ++tick) {
        EdgeInputs inputs;
        for (Index row = 0; row < array_.rows; ++row) {
          inputs.west.push_back(streams.west(row, tick).link);
        }
        for (Index col = 0; col < array_.cols; ++col) {
          ColumnLink& link = inputs.north.emplace_back(streams.north(col, tick).link);
          link.sum_present = takes_any_sums;
          if (takes_any_sums) link.sum = full_range_word(sums, random);
        }
        clock(inputs, aligned_inputs(streams, tick, inputs));
      }
    }
  }

 private:
  GridActivity clock(const EdgeInputs& skewed, const EdgeInputs& aligned) {
    ++tick_;
    record_stimulus(aligned);
    const GridActivity activity = grid_->clock(skewed);
    record_response();
    return activity;
  }

  OutputFile& start_tick(const std::string& name) {
    OutputFile& file = files_.at(file_prefix_ + name);
    file.write(fmt::format("// tick {}\n", tick_));
    return file;
  }

  void record_stimulus(const EdgeInputs& inputs) {
    OutputFile& west = start_tick("west.hex");
    for (const RowLink& link : inputs.west) {
      west.write(hex_line(
          {{link.operand, widths_.data}, flag(link.valid), flag(link.first), flag(link.last)}));
    }
    OutputFile& north = start_tick("north.hex");
    for (const ColumnLink& link : inputs.north) {
      north.write(hex_line({{link.operand, widths_.data},
                            flag(link.valid),
                            flag(link.load),
                            {link.hops, widths_.hops},
                            {link.sum, widths_.acc},
                            flag(link.sum_present)}));
    }
  }

  void record_response() {
    OutputFile& south_file = start_tick("south.hex");
    for (Index col = 0; col < array_.cols; ++col) {
      const ColumnLink link = south(array_.rows - 1, col);
      south_file.write(
          hex_line({{link.sum, widths_.acc}, flag(link.sum_present), flag(link.sum_ready)}));
    }
    OutputFile& state = start_tick("state.hex");
    for (Index index = 0; index < array_.pes(); ++index) {
      const PeRegisters pe = registers(index / array_.cols, index % array_.cols);
      state.write(hex_line({{pe.a, widths_.data},
                            {pe.b, widths_.data},
                            {pe.acc, widths_.acc},
                            {pe.shadow.value, widths_.acc},
                            {pe.transit.value, widths_.acc},
                            {pe.hops, widths_.hops},
                            {pack_flags(pe), Widths::kFlags}}));
    }
  }

  const EdgeStreams& streams_;
  ArraySize array_;
  Widths widths_;
  std::unique_ptr<Grid> grid_;
  Files& files_;
  std::string file_prefix_;
  Index tick_ = 0;
};

std::string config_package(const EdgeStreams& streams, Index corner_ticks) {
  const Schedule& schedule = streams.schedule();
  const Semiring& semiring = streams.problem().semiring();
  const Widths widths(semiring.dtype(), schedule.array());
  const auto [add, mul] = semiring.operators();
  const Dataflow dataflow = schedule.mode().dataflow;
  return fmt::format(
      R"(// Written by systolic-sim for {} on {}, with m = {}, k = {} and n = {}.
package systolic_config_pkg;
  localparam integer ROWS = {};
  localparam integer COLS = {};
  localparam integer DATA_W = {};
  localparam integer ACC_W = {};
  localparam integer HOPS_W = {};
  localparam integer STATE_W = {};
  localparam logic [3:0] ADD = 4'd{};  // {}
  localparam logic [3:0] MUL = 4'd{};  // {}
  localparam logic [1:0] DATAFLOW = 2'd{};  // {}
  localparam logic SHIFT = 1'b{:d};
  localparam logic OVERLAP = 1'b{:d};
  localparam integer TICKS = {};
  localparam integer CORNER_TICKS = {};
endpackage
)",
      semiring.operators().name(), kDTypeNames[semiring.dtype()], schedule.shape().m,
      schedule.shape().k, schedule.shape().n, schedule.array().rows, schedule.array().cols,
      widths.data, widths.acc, widths.hops, widths.state(), static_cast<int>(add),
      operator_name(add), static_cast<int>(mul), operator_name(mul), static_cast<int>(dataflow),
      kDataflowNames[dataflow], schedule.mode().shifts_results(), schedule.overlap(),
      schedule.total_ticks(), corner_ticks);
}

}  // namespace

void check_can_emit(const Schedule& schedule, DType dtype) {
  check_dtype(dtype);
  if (schedule.total_ticks() == 0) {
    throw InputError("an empty product takes no tick, so there is nothing to test; give operands");
  }
  if (!kRtlLimit.allows(schedule.array()) ||
      schedule.total_ticks() > kMaxPeTicks / schedule.array().pes()) {
    throw InputError(fmt::format(
        "a test bench takes up to {} PEs and {} PE-ticks, but this run is {} ticks on {} PEs; use "
        "smaller operands or a smaller ‹array›",
        kRtlLimit.side * kRtlLimit.side, kMaxPeTicks, schedule.total_ticks(),
        schedule.array().pes()));
  }
}

std::vector<std::filesystem::path> emitted_paths(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  for (const EmbeddedFile& source : shipped_sources()) paths.push_back(folder / source.name);
  for (const char* name : {"systolic_config_pkg.sv", "west.hex", "north.hex", "south.hex",
                           "state.hex", "corner_west.hex", "corner_north.hex", "corner_south.hex",
                           "corner_state.hex", "result.csv"}) {
    paths.push_back(folder / name);
  }
  return paths;
}

void emit(const EdgeStreams& streams, const std::filesystem::path& folder,
          const Progress& progress) {
  check_can_emit(streams.schedule(), streams.problem().a().dtype());
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw InputError(fmt::format("cannot make the folder {}: {}; choose another ‹out›",
                                 folder.string(), error.message()));
  }
  Files files;
  for (const auto& path : emitted_paths(folder)) files.try_emplace(path.filename(), path);
  for (const EmbeddedFile& source : shipped_sources()) {
    files.at(std::string(source.name)).write(source.text);
  }
  const std::vector<CornerProduct> corners = corner_products(streams, kMaxPeTicks);
  Index corner_ticks = 0;
  for (const auto& corner : corners) corner_ticks += corner.streams.schedule().total_ticks();
  files.at("systolic_config_pkg.sv").write(config_package(streams, corner_ticks));

  auto grid = std::make_unique<RecordingGrid>(streams, files);
  RecordingGrid& recorder = *grid;
  const auto engine =
      make_clocked_engine(kSystemcLimit.engine, streams, std::move(grid), {1, progress});
  engine->advance(streams.schedule().total_ticks());
  write_matrix(files.at("result.csv"), MatrixFormat::kCsv, engine->result(),
               streams.problem().semiring().integer_infinities());
  recorder.play(corners);
  for (auto& [name, file] : files) file.flush();
  for (auto& [name, file] : files) file.commit();
}

}  // namespace systolic::rtl
