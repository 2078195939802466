// A user's program, written against the first release: every public name, with its members, in
// the released order. It builds against that release too. Add to it, but change nothing in it.
// The argument is the folder stored/. It writes files into the current folder.

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <iostream>
#include <numeric>
#include <sstream>

#include "matrix/error.hpp"
#include "matrix/formats/matrix_file.hpp"
#include "matrix/matrix.hpp"
#include "matrix/number_format.hpp"
#include "matrix/random_matrix.hpp"
#include "pe/custom_semiring.hpp"
#include "pe/laws.hpp"
#include "sim/memory/memory_model.hpp"
#include "sim/open/open_array.hpp"
#include "workloads/engines.hpp"
#include "workloads/formats/layer_list.hpp"
#include "workloads/graph/graph_job.hpp"
#include "workloads/machine/config.hpp"
#include "workloads/network/network.hpp"
#include "workloads/operands.hpp"
#include "workloads/product.hpp"
#include "workloads/sweep/sweep.hpp"

namespace {

using namespace systolic;
using Path = std::filesystem::path;

int failures = 0;

void expect(bool holds, int line, const char* text) {
  if (holds) return;
  std::cerr << "use_library.cpp:" << line << ": no longer true: " << text << '\n';
  ++failures;
}
#define EXPECT(...) expect(static_cast<bool>(__VA_ARGS__), __LINE__, #__VA_ARGS__)

/// Whether these are the aggregate's first members, with no other between them.
template <class T, class... Member>
bool begins_with(Member T::*... members) {
  static_assert(requires(T whole) { T{whole.*members...}; });
  alignas(T) static std::array<std::byte, sizeof(T)> storage;
  const auto* const object = reinterpret_cast<const T*>(storage.data());
  std::size_t end = 0;
  const auto follows = [&]<class M>(M T::*member) {
    const std::size_t start = (end + alignof(M) - 1) / alignof(M) * alignof(M);
    end = start + sizeof(M);  // NOLINT(bugprone-sizeof-expression)
    return static_cast<const void*>(&(object->*member)) == storage.data() + start;
  };
  return (follows(members) && ...);
}
#define MEMBERS(Type, ...)                                               \
  {                                                                      \
    using T = Type;                                                      \
    expect(begins_with(__VA_ARGS__), __LINE__, "the members of " #Type); \
  }

template <class... Enum>
bool count_from_zero(Enum... values) {
  int next = 0;
  return ((static_cast<int>(values) == next++) && ...);
}

template <class Exception>
bool throws(const std::function<void()>& action) {
  try {
    action();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

bool near(double value, double released) { return std::abs(value - released) <= 1e-9 * released; }

Matrix square(const std::vector<std::int64_t>& values) {
  Matrix matrix(DType::kInt64, 2, 2);
  std::ranges::copy(values, matrix.values<std::int64_t>().begin());
  return matrix;
}

Problem small_problem() { return {square({1, 2, 3, 4}), square({5, 6, 7, 8})}; }

std::string contents(const Path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

void aggregates_keep_their_order() {
  struct Three {
    Index first, second, third;
  };
  EXPECT(!begins_with(&Three::first, &Three::third));

  MEMBERS(Element, &T::row, &T::col)
  MEMBERS(Encoding, &T::dtype, &T::integer_infinities)
  MEMBERS(ValueRules, &T::encoding, &T::nonzero_is_true)
  MEMBERS(TextOptions, &T::header, &T::labels, &T::decimal_comma, &T::empty_cell)
  MEMBERS(ReadRules, &T::values, &T::vector_is_column, &T::combine, &T::extremes_are_infinite)
  MEMBERS(OperatorPair, &T::add, &T::mul)
  MEMBERS(Law, &T::statement, &T::counter_example, &T::required)
  MEMBERS(LawOptions, &T::samples, &T::tolerance)
  MEMBERS(Position, &T::row, &T::col)
  MEMBERS(Direction, &T::name)
  MEMBERS(Pace, &T::first_tick, &T::period)
  MEMBERS(Timed<int>, &T::tick, &T::value)
  MEMBERS(Messages, &T::note, &T::warn)
  MEMBERS(OperandFile, &T::path, &T::text, &T::transpose)
  MEMBERS(ProblemSource, &T::a, &T::b, &T::random, &T::seed, &T::operators, &T::dtype,
          &T::b_vector_is_column, &T::vet)
  MEMBERS(Shape, &T::m, &T::k, &T::n)
  MEMBERS(ArraySize, &T::rows, &T::cols)
  MEMBERS(Hardware, &T::array, &T::dataflow, &T::readout, &T::overlap)
  MEMBERS(Scratchpads, &T::a, &T::b, &T::c)
  MEMBERS(MemorySystem, &T::sram_bytes, &T::dram_bandwidth, &T::dram_latency)
  MEMBERS(EnergyTable, &T::mac, &T::zero_operand_share, &T::register_byte, &T::sram_byte,
          &T::dram_byte)
  MEMBERS(Machine, &T::hardware, &T::engine, &T::checks, &T::threads, &T::progress, &T::opencl,
          &T::memory, &T::clock_mhz, &T::energy, &T::files)
  MEMBERS(Range, &T::begin, &T::end)
  MEMBERS(PeWindow, &T::rows, &T::cols)
  MEMBERS(Terminal, &T::out, &T::columns, &T::colour)
  MEMBERS(TraceWindow, &T::ticks, &T::pes)
  MEMBERS(Recording, &T::window, &T::frames)
  MEMBERS(TraceOptions, &T::vcd, &T::gtkw, &T::events, &T::terminal, &T::ticks, &T::pes,
          &T::allow_large, &T::recording)
  MEMBERS(WriteBack, &T::mask, &T::complement_mask, &T::addend)
  MEMBERS(ProductOptions, &T::machine, &T::stop_after_tick, &T::traces, &T::write_back,
          &T::distinct_a)
  MEMBERS(ProductResult, &T::c, &T::engine, &T::array, &T::device_run, &T::checks, &T::overflow,
          &T::seconds, &T::masked_or_accumulated)
  MEMBERS(TickCounts, &T::load, &T::compute, &T::drain, &T::stall)
  MEMBERS(SramCounts, &T::a_reads, &T::b_reads, &T::c_writes, &T::c_reads)
  MEMBERS(MacCounts, &T::total, &T::with_zero_operand)
  MEMBERS(Counts, &T::ticks, &T::sram, &T::macs)
  MEMBERS(DramCounts, &T::a_read_bytes, &T::b_read_bytes, &T::c_write_bytes, &T::c_read_bytes)
  MEMBERS(StallCounts, &T::first_fill, &T::between_stages, &T::last_write_back)
  MEMBERS(Energy, &T::macs, &T::registers, &T::sram, &T::dram)
  MEMBERS(Cost, &T::counts, &T::dram, &T::energy, &T::register_moves, &T::pe_ticks)
  MEMBERS(EngineOptions, &T::threads, &T::progress, &T::memory)
  MEMBERS(Snapshot, &T::tick, &T::window, &T::pes, &T::incoming_sums, &T::stall_ticks)
  MEMBERS(Staged, &T::value, &T::full, &T::valid)
  MEMBERS(PeRegisters, &T::a, &T::b, &T::acc, &T::shadow, &T::transit, &T::hops, &T::a_valid,
          &T::b_valid, &T::first, &T::last, &T::acc_present, &T::done)
  MEMBERS(PeMode, &T::dataflow, &T::readout)
  MEMBERS(RowLink, &T::operand, &T::valid, &T::first, &T::last)
  MEMBERS(ColumnLink, &T::operand, &T::sum, &T::hops, &T::valid, &T::load, &T::sum_present,
          &T::sum_ready)
  MEMBERS(Feed<RowLink>, &T::link, &T::element)
  MEMBERS(Mapped, &T::row, &T::col, &T::step)
  MEMBERS(Term, &T::i, &T::s, &T::j)
  MEMBERS(Slot, &T::fold, &T::step)
  MEMBERS(Fold, &T::first_row, &T::first_col, &T::rows, &T::cols)
  MEMBERS(GraphSource, &T::path, &T::text, &T::layout, &T::undirected, &T::zeros_are_edges,
          &T::dtype, &T::matrix)
  MEMBERS(GraphJob, &T::algorithm, &T::graph, &T::source, &T::route, &T::machine)
  MEMBERS(GraphResult, &T::values, &T::integer_infinities, &T::route, &T::vertices, &T::edges,
          &T::totals)
  MEMBERS(ConvolutionAxis, &T::input, &T::filter, &T::stride, &T::pad_before, &T::pad_after,
          &T::dilation)
  MEMBERS(Convolution, &T::height, &T::width, &T::channels, &T::batch)
  MEMBERS(Layer, &T::name, &T::shape, &T::groups, &T::convolution)
  MEMBERS(LayerListOptions, &T::kind)
  MEMBERS(NetworkOptions, &T::machine, &T::dtype, &T::best_dataflow, &T::values, &T::seed)
  MEMBERS(LayerValues, &T::checksum, &T::checks, &T::convolved_directly, &T::direct_difference,
          &T::overflow, &T::seconds)
  MEMBERS(NetworkResult, &T::options, &T::layers, &T::total)
  MEMBERS(Design, &T::number, &T::array, &T::dataflow, &T::memory)
  MEMBERS(Shard, &T::index, &T::count)
  MEMBERS(DesignSpace, &T::arrays, &T::dataflows, &T::sram_bytes, &T::dram_bandwidths,
          &T::dram_latencies)
  MEMBERS(SweepOptions, &T::network, &T::space, &T::shard)
  MEMBERS(DesignResult, &T::design, &T::cost, &T::pareto)
  MEMBERS(SweepResult, &T::options, &T::designs, &T::skipped, &T::seconds)
  MEMBERS(DeviceRun, &T::device, &T::run)
  MEMBERS(gpu::ProductOptions, &T::kernel, &T::blocking, &T::slice, &T::chunk_bytes, &T::fused)
  MEMBERS(gpu::Blocking, &T::family, &T::group_rows, &T::group_cols, &T::item_rows,
          &T::item_vectors, &T::width, &T::depth)
  MEMBERS(gpu::Run, &T::kernel, &T::tuned, &T::chunks, &T::timing)
  MEMBERS(gpu::Timing, &T::kernel_seconds, &T::transfer_seconds, &T::compile_seconds, &T::launches)
  MEMBERS(gpu::Device, &T::index, &T::name, &T::kind, &T::driver, &T::compute_units,
          &T::memory_bytes, &T::max_buffer_bytes, &T::local_memory_bytes, &T::max_work_group,
          &T::vector_bytes, &T::has_float64, &T::has_subnormals)
}

void enums_keep_their_values() {
  // clang-format off
  { using enum DType; EXPECT(count_from_zero(kBool, kInt8, kInt16, kInt32, kInt64, kFloat16, kBFloat16, kFloat32, kFloat64)); }
  { using enum Operator; EXPECT(count_from_zero(kPlus, kTimes, kMin, kMax, kOr, kAnd, kXor, kFirst, kSecond, kPair, kAbsDiff, kSqDiff)); }
  { using enum MatrixFormat; EXPECT(count_from_zero(kCsv, kTsv, kNpy, kMatrixMarket)); }
  { using enum Dataflow; EXPECT(count_from_zero(kOutputStationary, kWeightStationary, kInputStationary)); }
  { using enum Readout; EXPECT(count_from_zero(kParallel, kShift)); }
  { using enum Phase; EXPECT(count_from_zero(kLoad, kCompute, kDrain)); }
  { using enum EngineKind; EXPECT(count_from_zero(kAuto, kSystemc, kFast, kRtl, kOpencl)); }
  { using enum Check; EXPECT(count_from_zero(kEigen, kSystemc, kFast, kRtl, kOpencl)); }
  { using enum GraphAlgorithm; EXPECT(count_from_zero(kApsp, kSssp, kBfs, kClosure, kWidest, kComponents, kScc, kTriangles)); }
  { using enum GraphLayout; EXPECT(count_from_zero(kEdges, kMatrix)); }
  { using enum LayerListKind; EXPECT(count_from_zero(kConvolution, kGemm)); }
  { using enum Bottleneck; EXPECT(count_from_zero(kCompute, kMemory, kMapping, kSkew, kLoad, kDrain)); }
  { using enum gpu::Kernel; EXPECT(count_from_zero(kNaive, kMultipass, kVec4, kTiled16, kBlocked, kAuto)); }
  // clang-format on
  EXPECT(kDataflowNames[kDataflowNames.parse("ws")] == "ws" && kDataflowNames.names[2] == "is");
  EXPECT(kDataflowNames.kind == "dataflow");
}

void matrices() {
  static_assert(std::derived_from<InputError, Error> && std::derived_from<RunError, Error> &&
                std::derived_from<Error, std::runtime_error>);
  static_assert(std::same_as<Index, std::int64_t> && std::same_as<Word, std::uint64_t>);

  Matrix matrix(DType::kFloat32, 2, 3, to_word(1.5F));
  EXPECT(matrix.dtype() == DType::kFloat32 && matrix.rows() == 2 && matrix.cols() == 3);
  EXPECT(matrix.size() == 6 && matrix.bytes().size() == 24 && Matrix().size() == 0);
  matrix.set_word({1, 1}, to_word(-2.0F));
  EXPECT(matrix.values<float>()[4] == -2 && from_word<float>(matrix.word({0, 0})) == 1.5F);
  EXPECT(format_number(matrix.word({0, 0}), {DType::kFloat32}) == "1.5");
  EXPECT(to_double(matrix.word({1, 1}), {DType::kFloat32}) == -2);
  EXPECT(*Matrix::borrow(DType::kFloat32, 2, 3, {matrix.bytes().data(), [](auto*) {}}) == matrix);
  EXPECT(matrix.presence().empty() && !matrix.has_absent_entries());
  matrix.clear_presence();
  matrix.set_present({0, 1}, true);
  EXPECT(matrix.present({0, 1}) && !matrix.present({0, 0}) && matrix.has_absent_entries());

  EXPECT(random_matrix(DType::kInt64, 2, 2, 7) == square({-5, -2, -3, -3}));
  EXPECT(random_matrix(DType::kInt64, 2, 2, 7, 1) == square({-9, -1, -9, -4}));

  OutputFile file("c.tsv");
  write_matrix(file, format_for_output(file.path()), square({1, 2, 3, 4}), false);
  file.write("5\t6\n");
  file.flush();
  EXPECT(!file.writes_in_place());
  file.commit();
  OutputFile::remove_all_drafts();
  EXPECT(contents("c.tsv") == "1\t2\n3\t4\n5\t6\n");

  const Semiring arithmetic({}, DType::kInt64);
  Sides vetted;
  EXPECT(load_matrix({"c.tsv", {.header = false}, true}, arithmetic).cols() == 3);
  EXPECT(load_matrix({"c.tsv"}, arithmetic, {}, [&](Sides sides) { vetted = sides; }).rows() == 3);
  EXPECT(load_problem({{"c.tsv"}, {"c.tsv", {}, true}}, {}).shape() == Shape{3, 2, 3});
  EXPECT(load_problem({.random = Shape{2, 3, 4}}).a().dtype() == DType::kInt64);
  EXPECT(throws<InputError>([] { load_problem({{"none.csv"}, {"none.csv"}}); }));
}

struct Divisors {
  using Value = std::int64_t;
  static constexpr std::string_view kName = "gcd_lcm";
  static constexpr Value kZero = 0;
  static Value add(Value sum, Value product) { return std::gcd(sum, product); }
  static Value multiply(Value a, Value b) { return std::lcm(a, b); }
};

void semirings() {
  const OperatorPair pair = OperatorPair::parse("tropical");
  EXPECT(pair == OperatorPair{Operator::kMin, Operator::kPlus} && pair.name() == "min_plus");
  EXPECT(pair.zero_is_infinite() && !pair.add_is_logical());
  EXPECT(pair.default_dtype() == DType::kInt64 && OperatorPair{}.name() == "plus_times");

  const Semiring tropical(pair, DType::kInt16);
  EXPECT(tropical.name() == "min_plus" && tropical.operators() == pair && !tropical.custom());
  EXPECT(tropical.dtype() == DType::kInt16 && tropical.integer_infinities());
  EXPECT(tropical.operand_encoding().dtype == DType::kInt16);
  EXPECT(tropical.sum_encoding().dtype == DType::kInt32 && !tropical.value_rules().nonzero_is_true);
  EXPECT(tropical.zero() == 0x7FFFFFFF && tropical.operand_zero() == 0x7FFF);
  EXPECT(tropical.is_zero_operand(0x7FFF) && (tropical.zero_bits() & 0xFFFF) == 0xFFFF);
  EXPECT(tropical.add(9, tropical.multiply(2, 3)) == 5 && tropical.add_operands(2, 3) == 2);
  EXPECT(!test_laws(tropical).empty() && broken_laws(tropical).empty());

  const Semiring divisors = custom_semiring<Divisors>();
  EXPECT(divisors.custom() && broken_laws(divisors, {{-2}, 0}).size() == 2);
  const Problem problem(square({4, 4, 4, 4}), square({6, 6, 6, 6}), divisors);
  EXPECT(run_product(problem).c == square({12, 12, 12, 12}));
}

void products() {
  const Problem problem = small_problem();
  EXPECT(problem.a() == square({1, 2, 3, 4}) && problem.b().rows() == 2);
  EXPECT(!problem.has_absent_entries() && problem.blank_result() == square({0, 0, 0, 0}));
  const auto shared = std::make_shared<const Matrix>(problem.a());
  EXPECT(Problem(shared, shared, OperatorPair::parse("tropical")).semiring().name() == "min_plus");

  const ProductResult plain = run_product(problem);
  EXPECT(plain.c == square({19, 22, 43, 50}) && plain.engine == EngineKind::kSystemc);
  EXPECT(plain.checks.all_agree() && plain.checks.contains(Check::kEigen) && !plain.overflow);
  const ArrayRun& run = *plain.array;
  EXPECT(run.complete() && run.total_ticks() == 5 && run.counts.ticks.total() == 5);
  EXPECT(run.schedule.folds() == 1 && !run.clock_mhz && near(run.utilization(), 0.4));
  Cost thrice = run.repeated(2);
  thrice += run;
  EXPECT(thrice.counts.macs.total == 24 && thrice.dram.total() == 288);
  EXPECT(near(thrice.energy.total(), 3 * run.energy.total()));

  std::ostringstream drawing;
  const auto recording = std::make_shared<Recording>();
  const TraceOptions traces{"c.vcd",     "c.gtkw", "c.jsonl", Terminal{&drawing},
                            Range{0, 4}, {},       false,     recording};
  EXPECT(traces.any() && traces.paths().size() == 3);
  const Machine rtl{{}, EngineKind::kRtl, std::vector{Check::kSystemc}, 1, [](double) {}};
  const ProductResult stopped = run_product(problem, {rtl, 3, traces}, Messages{});
  EXPECT(stopped.c == square({19, 6, 15, 0}) && !stopped.array->complete());
  EXPECT(recording->frames.size() == 4 && !drawing.str().empty() && !contents("c.vcd").empty());

  const WriteBack write_back{nullptr, false, shared};
  write_back.validate(problem);
  WriteBack::check_mask_sides(problem.shape(), {2, 2});
  WriteBack::check_addend_sides(problem.shape(), {2, 2});
  Matrix sum = plain.c;
  write_back.apply(problem.semiring(), sum);
  EXPECT(write_back.writes({0, 0}) && sum == square({20, 24, 46, 54}));
  EXPECT(run_product(problem, {.write_back = write_back}).c == sum);

  Machine opencl{.engine = EngineKind::kOpencl};
  opencl.opencl.device = "0";
  opencl.opencl.options.kernel = gpu::Kernel::kNaive;
  const ProductResult on_device = run_product(problem, {opencl});
  EXPECT(on_device.c == plain.c && on_device.device_run->run.kernel == "naive");
  EXPECT(opencl.opencl.context({}).device().name == on_device.device_run->device.name);
}

void schedules() {
  const Hardware hardware{ArraySize::parse("2x3"), Dataflow::kWeightStationary};
  hardware.validate();
  const Schedule schedule({4, 5, 6}, hardware);
  EXPECT(schedule.shape() == Shape{4, 5, 6} && !schedule.shape().empty());
  EXPECT(schedule.array().pes() == 6 && !schedule.overlap() && schedule.extent().step == 4);
  EXPECT(schedule.mode().holds_operand() && !schedule.mode().shifts_results());
  EXPECT(schedule.term({1, 2, 3}).i == 3 && schedule.mapped({3, 1, 2}).col == 2);
  EXPECT(schedule.row_folds() == 3 && schedule.folds() == 6 && schedule.fold(2).rows == 1);
  EXPECT(schedule.lead() == 2 && schedule.period() == 10 && schedule.span() == 10);
  EXPECT(schedule.total_ticks() == 60 && schedule.load_delay(1) == 0);
  EXPECT(schedule.latest_slot(8, 0)->step == 5 && schedule.slot(14, 1)->fold == 1);
  EXPECT(schedule.load_slot(1, 0, 0)->step == 1 && !schedule.finished_result(1, 0, 0));
  EXPECT(schedule.folds_started(11) == 2 && schedule.folds_finished(11) == 1);
  EXPECT(schedule.phase(1) == Phase::kLoad && schedule.fold_at(11) == 1);
  EXPECT(schedule.tick_of({0, 0, 0}) == 4 && schedule.terms_done({0, 0}, 10) == 2);

  const MemorySystem memory{Scratchpads{64, 64, 256}, 2.0, 3};
  memory.validate();
  EXPECT(memory.can_stall() && !memory.is_ideal() && memory.transfer_ticks(8) == 7);
  const MemoryModel model(schedule, DType::kInt8, memory, std::nullopt);
  EXPECT(model.system() == memory && model.total_ticks() == 60 + model.stalls().total());
  EXPECT(model.total_ticks() == 108 && model.traffic().total() == 146);
  EXPECT(model.traffic_until(60) == model.traffic() && model.stall_free_bandwidth());
  EXPECT(model.demand().total_ticks() == 60 && model.stages()->count() > 0);
  EXPECT(model.tick_of(1) == model.ticks_before(0) + 1);
  EXPECT(throws<ScratchpadTooSmall>([&] { MemoryModel(schedule, DType::kInt8, {Scratchpads{}}); }));
}

void engines() {
  const Problem problem = small_problem();
  const EdgeStreams streams(problem, Schedule(problem.shape(), {}));
  EXPECT(streams.problem().shape() == streams.schedule().shape());
  EXPECT(streams.west(1, 2).link.operand == 3 && streams.north(1, 2).element == Element{0, 1});
  EXPECT(streams.output({0, 0}, 1, 0) == Element{1, 0});
  const Schedule holding(problem.shape(), {.dataflow = Dataflow::kWeightStationary});
  EXPECT(EdgeStreams(problem, holding).held(0, 1, 0).value == 7);

  for (const EngineKind kind : {EngineKind::kSystemc, EngineKind::kFast, EngineKind::kRtl}) {
    const std::unique_ptr<Engine> engine = make_engine(kind, streams, {1, nullptr, nullptr});
    EXPECT(engine->name() == kEngineNames[kind] && engine->total_ticks() == 5);
    EXPECT(engine->problem().shape() == engine->streams().schedule().shape());
    engine->advance(3);
    const Snapshot snapshot = engine->snapshot(PeWindow::whole(engine->schedule().array()));
    EXPECT(snapshot.at(0, 1).acc == 6 && snapshot.at(1, 1).will_multiply());
    EXPECT(snapshot.schedule_tick() == engine->tick() && snapshot.pes == engine->snapshot().pes);
    EXPECT(snapshot.window.size() == 4 && snapshot.window.rows.within({1, 9}).contains(1));
    EXPECT(!engine->finished() && engine->result() == square({19, 6, 15, 0}));
    engine->advance(99);
    EXPECT(engine->finished() && engine->counts().macs.total == 8);
    EXPECT(engine->take_result() == square({19, 22, 43, 50}));
  }
}

void graphs() {
  std::ofstream("roads.edges") << "0 1 4\n1 2 1\n0 2 9\n2 3 2\n";
  const GraphResult result =
      run_graph_job({GraphAlgorithm::kSssp, {"roads.edges"}, 0, std::pair{0, 2}}, {});
  EXPECT(result.values.word({3, 0}) == 7 && result.route == std::vector<Index>{0, 1, 2});
  EXPECT(result.vertices == 4 && result.edges == 4 && result.integer_infinities);
  const SeriesTotals& totals = result.totals;
  EXPECT(totals.products > 0 && totals.counts.macs.total > 0 && totals.engines.size() == 1);
  EXPECT(totals.semiring->name() == "min_plus" && totals.schedule && totals.checks.all_agree());
  EXPECT(!totals.overflow && totals.seconds >= 0);
}

void networks(const Path& stored) {
  const ConvolutionAxis axis{8, 3, 2, 1, 1, 1};
  EXPECT(axis.reach() == 3 && axis.outputs() == 4 && axis.position(1, 0) == 1);
  const Convolution input{axis, axis, 4, 1};
  EXPECT(axis.positions_touched() == 8 && input.distinct_elements() == 256);
  EXPECT(input.unrolled_rows() == 16 && input.unrolled_cols() == 36 && !input.input_index(0, 0));

  const std::vector<Layer> layers = read_layer_list(stored / "layers.csv");
  EXPECT(layers.size() == 3 && layers[0] == Layer::conv("stem", input, 6, 2));
  EXPECT(layers[2] == Layer::gemm("head", {2, 48, 10}, 3, 2));
  EXPECT(layers[2].macs() == 5760 && layers[0].distinct_inputs() == 128);
  EXPECT(read_layer_list(InputFile("list", "name,M,N,K\nx,1,2,3\n"), {LayerListKind::kGemm}, {})
             .at(0)
             .shape == Shape{1, 3, 2});
  EXPECT(load_network("resnet18", {}, {}).size() == 21);

  NetworkOptions options;
  EXPECT(predict_network(layers, options).pes == 1024 && options.dtype == DType::kInt8);
  read_config(stored / "chip.cfg", options.machine, {});
  const Machine& machine = options.machine;
  EXPECT(machine.hardware.array == ArraySize{8, 4} && machine.hardware.overlap == false);
  EXPECT(machine.hardware.readout == Readout::kShift && machine.clock_mhz == 250);
  EXPECT(machine.memory == MemorySystem{Scratchpads{2048, 1024, 512}, 6.5, 12});
  EXPECT(machine.energy.mac[1] == 0.08 && machine.energy.sram_byte_at(1024) == 0.5);
  EXPECT(machine.files.size() == 1);

  options.values = true;
  const NetworkResult result = run_network(layers, options, {});
  const NetworkCost& total = result.total;
  EXPECT(total.counts.ticks.total() == 2366 && near(total.energy.total(), 259873.57540412));
  EXPECT(total.folds == 35 && total.streaming_ticks == 1296 && total.stall_free_bandwidth);
  EXPECT(total.ticks_due_to(total.largest_loss()) > 0);
  EXPECT(total.bottleneck(machine.memory) == Bottleneck::kCompute && !result.checks().at("eigen"));
  const LayerResult& first = result.layers.front();
  EXPECT(first.layer == layers[0] && first.schedule.shape() == layers[0].shape);
  EXPECT(first.values->checksum == 5450160100433877595U);

  SweepOptions sweep{{}, {{{4, 4}}, {Dataflow::kOutputStationary, std::nullopt}}, {}};
  sweep.space.add("dram-latency", "0,8");
  EXPECT(DesignSpace::setting_names().size() >= 6 && list_designs(sweep).size() == 4);
  EXPECT(sweep.space.designs({}, Shard::parse("1/2")).at(1).number == 3);
  const SweepResult swept = run_sweep(layers, sweep, {});
  const DesignResult last = evaluate_design(layers, list_designs(sweep).back(), sweep.network);
  EXPECT(swept.designs.back().cost.counts == last.cost.counts && swept.designs[2].pareto);
}

void tuning_cache(const Path& stored) {
  const gpu::TuningCache cache(stored / "tuning.json");
  EXPECT(!cache.note());
  gpu::Device device;
  device.name = "pthread-skylake-avx512-AMD EPYC";
  device.driver = "Portable Computing Language 3.1+debian";
  const auto winner = [&](gpu::ShapeClass shape) {
    return cache.find(device, {}, DType::kFloat32, shape).value().name();
  };
  EXPECT(winner(gpu::ShapeClass::kSquare) == "blocked cpu group 16x4 block 6x4 width 16");
  EXPECT(winner(gpu::ShapeClass::kTallSkinny) == "blocked cpu group 16x64 block 6x4 width 16");
  EXPECT(winner(gpu::ShapeClass::kShortK) == "blocked cpu group 16x64 block 6x2 width 16");
  EXPECT(winner(gpu::ShapeClass::kUnaligned) == "blocked cpu group 16x4 block 6x2 width 16");
}

struct Doubler {
  int seen = 0;
  In<int> in;
  In<int> extra;
  Out<int> out;
  Out<int> spare;

  Fields fields() {
    return {{"seen", seen}, {"in", in}, {"extra", extra}, {"out", out}, {"spare", spare}};
  }
  void step(Index /*tick*/, Position /*at*/) {
    extra.ignore();
    spare = in;
    if (in.has_value()) out = 2 * *in;
    seen += in.value_or(0);
  }
};

void open_arrays() {
  const Space grid = Space::grid(2, 3);
  EXPECT(grid.size() == 6 && grid.contains({1, 2}) && grid.index_of({1, 0}) == 3);
  EXPECT(grid.neighbour({0, 0}, kSouth) == Position{1, 0} && grid.edge(kWest).size() == 2);
  EXPECT(std::distance(grid.begin(), grid.end()) == 6 && Position{1, 2}.name() == "pe_1_2");
  EXPECT(Space::torus(2, 3).neighbour({0, 0}, kNorth) == Position{1, 0});
  for (const Direction way : {kNorthEast, kNorthWest, kSouthEast, kSouthWest}) {
    EXPECT(Space::hexagonal(3, 3).neighbour({1, 1}, way));
  }
  const Space::Neighbour stay = [](Position at, Direction) { return at; };
  EXPECT(Space({{0, 0}}, {Direction{"self"}}, stay).edge({"self"}).empty());

  OpenArray<Doubler> array(Space::line(2), Doubler{});
  array.connect(&Doubler::out, kEast, &Doubler::in, 2);
  array.connect(&Doubler::spare, {0, 0}, &Doubler::extra, {0, 1}, 1);
  array.feed(&Doubler::in, {0, 0}, {1, 2}, {1, 1});
  array.leave_empty(&Doubler::extra);
  array.collect(&Doubler::out);
  array.collect(&Doubler::out, {0, 0});
  array.discard(&Doubler::spare);
  array.record_events(true);
  array.trace_vcd("open.vcd");
  array.trace_events("open.jsonl");
  array.advance();
  const OpenSnapshot<Doubler> snapshot = array.snapshot();
  const Out<int>& sent = snapshot[{0, 0}].out;
  EXPECT(sent && sent.has_value() && *sent == 2 && sent.value_or(0) == 2 && In<int>(3));
  EXPECT(snapshot.tick() == array.tick() && snapshot.space().size() == array.space().size());
  EXPECT(snapshot.arriving(&Doubler::in, {0, 1}) == std::vector<Timed<int>>{{3, 2}});
  array.run(100);
  array.finish_traces();
  EXPECT(array.idle() && array.discarded() == 2 && array[{0, 1}].seen == 6);
  EXPECT(array.output_values(&Doubler::out, {0, 1}) == std::vector{4, 8});
  EXPECT(array.outputs(&Doubler::out, {0, 1}).back().tick == 4);
  const EventLog<Doubler>& events = array.events();
  EXPECT(events.size() == std::distance(events.begin(), events.end()));
  const auto [tick, at, pe] = events.at_tick(1).at(0);
  EXPECT(tick == 1 && pe.seen == 1 && events.at_position(at).size() == 2);
  EXPECT(!contents("open.vcd").empty() && !contents("open.jsonl").empty());
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 2) return 2;
  aggregates_keep_their_order();
  enums_keep_their_values();
  matrices();
  semirings();
  products();
  schedules();
  engines();
  graphs();
  networks(argv[1]);
  tuning_cache(argv[1]);
  open_arrays();
  return failures == 0 ? 0 : 1;
}
