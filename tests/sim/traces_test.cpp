#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/systemc/systemc_engine.hpp"
#include "sim/trace/event_writer.hpp"
#include "sim/trace/trace_size.hpp"
#include "sim/trace/vcd_writer.hpp"
#include "tests/support/engine_cases.hpp"
#include "tests/support/vcd_reader.hpp"
#include "workloads/product/product.hpp"

namespace systolic::test {
namespace {

class Tracing : public testing::Test {
 protected:
  std::string vcd(const Problem& problem, const Machine& machine = {}, TraceOptions traces = {}) {
    traces.vcd = folder.path() / "t.vcd";
    traces.gtkw = folder.path() / "t.gtkw";
    run_product(problem, {.machine = machine, .traces = traces});
    return folder.read("t.vcd");
  }

  std::vector<nlohmann::json> events(const Problem& problem, const Hardware& hardware,
                                     TraceOptions traces = {}) {
    traces.events = folder.path() / "e.jsonl";
    run_product(problem, {.machine = {hardware}, .traces = traces});
    std::istringstream lines(folder.read("e.jsonl"));
    std::vector<nlohmann::json> parsed;
    for (std::string line; std::getline(lines, line);)
      parsed.push_back(nlohmann::json::parse(line));
    return parsed;
  }

  static std::string drawing(const Problem& problem, const Hardware& hardware, Index tick) {
    std::ostringstream text;
    run_product(problem, {.machine = {hardware},
                          .traces = {.terminal = Terminal{&text}, .ticks = Range{tick, tick + 1}}});
    return text.str();
  }

  ScratchFolder folder;
  const Problem example = problem_of("1,2/3,4", "5,6/7,8");
};

TEST_F(Tracing, VcdShowsEachRegisterAtEachTick) {
  auto signals = parse_vcd(vcd(example));
  EXPECT_EQ(signals["array.tick"], "0=0 10=1 20=2 30=3 40=4 50=5 ");
  EXPECT_THAT(signals["array.clk"], testing::StartsWith("0=0 10=1 15=0 20=1 "));
  EXPECT_EQ(signals["pe_1_1.a"], "0=x 30=3 40=4 50=x ");
  EXPECT_EQ(signals["pe_1_1.b_valid"], "0=0 30=1 50=0 ");
  EXPECT_EQ(signals["pe_1_1.acc"], "0=0 40=18 50=50 ");
  EXPECT_EQ(parse_vcd(vcd(problem_of("0", "-1", "arithmetic", DType::kInt8)))["pe_0_0.b"],
            "0=x 10=255 20=x ");
}

TEST_F(Tracing, VcdShowsHeldOperandsFoldsAndPhases) {
  auto signals = parse_vcd(vcd(example, {{ArraySize{1, 2}, Dataflow::kWeightStationary}}));
  EXPECT_EQ(signals["pe_0_0.b"], "0=x 20=5 70=7 ");
  EXPECT_EQ(signals["pe_0_0.shadow"], "0=x 10=5 20=x 60=7 70=x ");
  EXPECT_EQ(signals["array.fold"], "0=0 60=1 ");
  const std::string load = std::to_string(0x6C6F6164202020);
  const std::string compute = std::to_string(0x636F6D70757465);
  EXPECT_EQ(signals["array.phase"],
            "0=" + load + " 20=" + compute + " 60=" + load + " 70=" + compute + " ");
}

TEST_F(Tracing, AStallShowsInTheVcdAndMakesNoEvent) {
  const EdgeStreams streams = streams_of(example, {ArraySize{1, 2}, Dataflow::kWeightStationary});
  OutputFile vcd_file(folder.path() / "t.vcd");
  OutputFile event_file(folder.path() / "e.jsonl");
  VcdWriter waveform(vcd_file, streams, PeWindow::whole({1, 2}));
  EventWriter event_writer(event_file, streams);
  const auto engine = make_systemc_engine(streams);
  Snapshot before = engine->snapshot();
  waveform.on_reset(before);
  for (Index tick = 1; !engine->finished(); ++tick) {
    engine->advance(tick == 3 || tick == 4 ? 0 : 1);
    Snapshot after = engine->snapshot();
    after.stall_ticks = tick - after.tick;
    after.tick = tick;
    waveform.on_tick(before, after);
    event_writer.on_tick(before, after);
    before = after;
  }
  vcd_file.commit();
  event_file.commit();

  auto signals = parse_vcd(folder.read("t.vcd"));
  EXPECT_EQ(signals["array.stall"], "0=0 30=1 50=0 ");
  EXPECT_EQ(signals["array.fold"], "0=0 80=1 ");
  std::istringstream lines(folder.read("e.jsonl"));
  auto expected = events(example, {ArraySize{1, 2}, Dataflow::kWeightStationary});
  for (auto& event : expected) event["tick"] = Index{event["tick"]} + 2;
  std::vector<nlohmann::json> stalled;
  for (std::string line; std::getline(lines, line);) stalled.push_back(nlohmann::json::parse(line));
  EXPECT_EQ(stalled, expected);
}

TEST_F(Tracing, VcdKeepsEveryDigitAndTheSignOfZero) {
  const std::string text = vcd(problem_of("0.1,0,-0", "1/1/1", "arithmetic", DType::kFloat32));
  for (const char* value : {"\nr0.10000000149011612 ", "\nr0 ", "\nr-0 ", "\nrnan "}) {
    EXPECT_THAT(text, HasSubstr(value));
  }
}

TEST_F(Tracing, VcdShowsRealsAsTheyMoveInEveryMode) {
  Random random(5);
  const Problem problem = random_problem({4, 5, 7}, {{}, DType::kFloat32}, {true, true}, random);
  for (const Hardware& hardware : all_modes(ArraySize{3, 5})) {
    std::map<std::string, std::string> expected;
    const auto engine = make_systemc_engine(streams_of(problem, hardware));
    for (std::map<std::string, Staged> shown;; engine->advance(1)) {
      const Snapshot state = engine->snapshot();
      for (Index at = 0; at < 15; ++at) {
        const PeRegisters& pe = state.pes[at];
        for (const auto& [name, now] :
             {std::pair{".a", Staged{pe.a, true, pe.a_valid}}, {".b", {pe.b, true, pe.b_valid}}}) {
          const std::string signal =
              "pe_" + std::to_string(at / 5) + "_" + std::to_string(at % 5) + name;
          if (std::exchange(shown[signal], now) == now) continue;
          expected[signal] += std::to_string(10 * state.tick) + "=" +
                              std::to_string(now.valid ? from_word<float>(now.value) : NAN) + " ";
        }
      }
      if (engine->finished()) break;
    }
    EXPECT_THAT(parse_vcd(vcd(problem, {hardware})), testing::IsSupersetOf(expected));
  }
}

TEST_F(Tracing, EveryEngineWritesTheSameBytes) {
  Random random(1);
  for (const Hardware& hardware : all_modes(ArraySize{3, 2})) {
    const Problem problem = random_problem(
        {4, 5, 3}, {OperatorPair::parse("tropical"), DType::kInt16}, {true, true}, random);
    const std::string reference = vcd(problem, {hardware, EngineKind::kSystemc});
    EXPECT_EQ(vcd(problem, {hardware, EngineKind::kFast}), reference);
    EXPECT_EQ(vcd(problem, {hardware, EngineKind::kRtl}), reference);
  }
}

TEST_F(Tracing, VcdSurvivesGtkwavesConverters) {
  SKIP_UNLESS(has_program("vcd2fst"), "needs gtkwave");
  Random random(2);
  for (const DType dtype : {DType::kBool, DType::kInt8, DType::kInt64, DType::kFloat32}) {
    const Problem problem = random_problem({4, 3, 5}, {{}, dtype}, {}, random);
    const auto written = parse_vcd(vcd(problem, {{.dataflow = Dataflow::kWeightStationary}}));
    EXPECT_EQ(written.size(), 5U + 15 * 16);
    EXPECT_EQ(parse_vcd(folder.shell("vcd2fst t.vcd t.fst && fst2vcd t.fst").out), written);
  }
}

TEST_F(Tracing, WindowsLimitTicksAndPes) {
  const TraceOptions window{.ticks = parse_inclusive_range("3:4"), .pes = parse_pe_window("1:9,0")};
  auto signals = parse_vcd(vcd(example, {}, window));
  EXPECT_EQ(signals.size(), 5U + 9);
  EXPECT_EQ(signals["pe_1_0.acc"], "30=15 40=43 ");
  EXPECT_EQ(events(example, {}, window).size(), 2U);
  EXPECT_THAT(input_error_of([&] {
                vcd(example, {}, {.ticks = Range{6, 9}});
              }),
              HasSubstr("ends at tick 5"));
  EXPECT_THAT(input_error_of([&] { vcd(example, {}, {.pes = parse_pe_window("2:3,0:1")}); }),
              HasSubstr("outside the 2x2 array"));
}

TEST_F(Tracing, SaveFileGroupsThePesInOrder) {
  vcd(problem_of("1", "1,1,1,1,1,1,1,1,1,1,1"));
  const std::string text = folder.read("t.gtkw");
  EXPECT_THAT(text, HasSubstr("[dumpfile] \"t.vcd\"\n"));
  EXPECT_THAT(text, HasSubstr("-pe_0_2\n@420\narray.pe_0_2.a[63:0]\n"));
  EXPECT_LT(text.find("-pe_0_9\n"), text.find("-pe_0_10\n"));
}

TEST_F(Tracing, EventsChainIntoEachOutputsSum) {
  Random random(3);
  const Problem problem = random_problem({3, 5, 4}, {{}, DType::kInt64}, {}, random);
  for (const Hardware& hardware : all_modes(ArraySize{2, 3})) {
    const auto all = events(problem, hardware);
    ASSERT_EQ(all.size(), 60U);
    std::map<std::pair<Index, Index>, Index> sums;
    for (const auto& event : all) {
      const Index a = problem.a().values<Index>()[Index{event["i"]} * 5 + Index{event["s"]}];
      const Index b = problem.b().values<Index>()[Index{event["s"]} * 4 + Index{event["j"]}];
      Index& sum = sums[{event["i"], event["j"]}];
      EXPECT_EQ(std::tuple(event["a"], event["b"], event["acc_before"], event["acc_after"]),
                std::tuple(a, b, sum, sum + a * b));
      sum += a * b;
    }
    for (const auto& event : events(problem, hardware, {.pes = parse_pe_window("1,1:2")})) {
      EXPECT_THAT(all, testing::Contains(event));
    }
  }
  EXPECT_EQ(events(problem_of("2", "3", "tropical"), {}).front()["acc_before"], "inf");
}

TEST_F(Tracing, DrawsQueuesOperandsAndActivePes) {
  EXPECT_THAT(drawing(example, {}, 2), HasSubstr("tick 2 of 5: compute, fold 0\n"
                                                 "          .     .\n"
                                                 "          .     8\n"
                                                 "          v     v\n"
                                                 "      +-----+-----+\n"
                                                 ". . > | 2,7 | 1,6 |\n"
                                                 "      |  *5 |   0 |\n"
                                                 "      +-----+-----+\n"
                                                 ". 4 > | 3,5 | .,. |\n"
                                                 "      |   0 |   0 |\n"));
  const Hardware ws{.dataflow = Dataflow::kWeightStationary};
  EXPECT_THAT(drawing(example, ws, 1), testing::AllOf(HasSubstr("load, fold 0"), HasSubstr("v7")));
  EXPECT_THAT(drawing(example, ws, 4),
              testing::AllOf(HasSubstr("3,[5]"), HasSubstr("(8)"), HasSubstr("*5")));
  EXPECT_EQ(drawing(example, {ArraySize{2, 40}}, 1), "");
}

TEST_F(Tracing, EstimatesAreNearTheTruth) {
  Random random(4);
  for (const DType dtype : {DType::kBool, DType::kInt8, DType::kInt64, DType::kFloat64}) {
    const EdgeStreams streams = streams_of(random_problem({8, 200, 8}, {{}, dtype}, {}, random));
    const TraceWindow window{{0, 216}, PeWindow::whole({8, 8})};
    const double ratio =
        estimate_vcd_bytes(streams, window) / static_cast<double>(vcd(streams.problem()).size());
    EXPECT_GT(ratio, 0.7) << kDTypeNames[dtype];
    EXPECT_LT(ratio, dtype == DType::kBool ? 6 : 1.6) << kDTypeNames[dtype];
  }
}

}  // namespace
}  // namespace systolic::test
