#include <future>

#include "tests/open/pes.hpp"
#include "tests/support/vcd_reader.hpp"

namespace systolic::test {
namespace {

TEST(OpenArray, LinksTakeTheirLatencyAndTellEmptyFromZero) {
  for (const Index latency : {1, 2, 3, 50}) {
    auto array = chain<Relay>(3, latency);
    array.feed(&Relay::in, {0, 0}, {0, 5, 0}, {.first_tick = 2, .period = 3});
    array.feed(&Relay::in, {0, 0}, {7, 8}, {.first_tick = 3});
    array.run();
    const Index late = 2 * latency;
    EXPECT_EQ(
        array.outputs(&Relay::out, {0, 2}),
        (TimedInts{{2 + late, 0}, {3 + late, 7}, {4 + late, 8}, {5 + late, 5}, {8 + late, 0}}));
    EXPECT_EQ(array.tick(), 8 + late);
  }
}

TEST(OpenArray, StopsSnapshotsAndResumes) {
  auto array = chain<Relay>(2, 3);
  array[{0, 1}].total = 100;
  array.feed(&Relay::in, {0, 0}, {1, 2, 3, 4});
  array.advance(4);
  const auto snapshot = array.snapshot();
  EXPECT_FALSE(array.idle());

  auto moved = std::move(array);
  moved.feed(&Relay::in, {0, 0}, {10});
  moved.run();
  EXPECT_EQ(moved.output_values(&Relay::out, {0, 1}), (std::vector{1, 2, 3, 4, 10}));
  EXPECT_EQ((moved[{0, 1}].total), 120);
  EXPECT_EQ(snapshot.tick(), 4);
  EXPECT_EQ((snapshot[{0, 1}].total), 101);
  EXPECT_EQ((*snapshot[{0, 0}].out), 4);
  EXPECT_EQ(snapshot.arriving(&Relay::in, {0, 1}), (TimedInts{{5, 2}, {6, 3}, {7, 4}}));
  EXPECT_TRUE(moved.snapshot().arriving(&Relay::in, {0, 1}).empty());
}

TEST(OpenArray, AnOutputDrivesManyInputsAndCanBeTapped) {
  OpenArray<Relay> array(Space::line(3));
  array.connect(&Relay::out, {0, 0}, &Relay::in, {0, 1}, 4);
  array.connect(&Relay::out, {0, 0}, &Relay::in, {0, 2});
  array.feed(&Relay::in, {0, 0}, {6});
  array.collect(&Relay::out);
  array.collect(&Relay::out, {0, 0});
  array.run();
  EXPECT_EQ(array.outputs(&Relay::out, {0, 0}), (TimedInts{{1, 6}}));
  EXPECT_EQ(array.outputs(&Relay::out, {0, 1}), (TimedInts{{5, 6}}));
  EXPECT_EQ(array.outputs(&Relay::out, {0, 2}), (TimedInts{{2, 6}}));
}

struct Cannon {
  int a = 0;
  int b = 0;
  int c = 0;
  In<int> a_in, b_in;
  Out<int> a_out, b_out;

  Fields fields() { return {{"a_in", a_in}, {"b_in", b_in}, {"a_out", a_out}, {"b_out", b_out}}; }
  void step() {
    a_out = a_in.value_or(a);
    b_out = b_in.value_or(b);
    c += *a_out * *b_out;
  }
};

TEST(OpenArray, RunsCannonsProductOnATorusThatNeverFallsIdle) {
  const Problem problem = problem_of("1,2,3/4,5,6/7,8,10", "2,0,1/-1,3,5/4,4,-2");
  OpenArray<Cannon> array(Space::torus(3, 3));
  for (const Position at : array.space()) {
    const Index s = (at.row + at.col) % 3;
    array[at].a = static_cast<int>(problem.a().word({at.row, s}));
    array[at].b = static_cast<int>(problem.b().word({s, at.col}));
  }
  array.connect(&Cannon::a_out, kWest, &Cannon::a_in);
  array.connect(&Cannon::b_out, kNorth, &Cannon::b_in);
  array.advance(3);
  Matrix c(DType::kInt64, 3, 3);
  for (const Position at : array.space()) c.values<Index>()[at.row * 3 + at.col] = array[at].c;
  EXPECT_EQ(text_of(c), "12,18,5/27,39,17/46,64,27");
  EXPECT_THROW(array.run(10), RunError);
  EXPECT_EQ(array.tick(), 13);
}

TEST(OpenArray, AStepCanBeTriedAlone) {
  Relay relay;
  relay.in = In(4);
  relay.step();
  EXPECT_EQ(*relay.out, 4);
}

struct OwnFault {
  Index tick = 0;
  Position at;
};

TEST(OpenArray, AStepsExceptionKeepsItsTypeAndItsTickIsTraced) {
  const ScratchFolder folder;
  {
    auto array = chain<Scripted>(3, 1, {[](Scripted& pe, Index tick, Position at) {
                                   if (pe.in && at.col == 1) throw OwnFault{tick, at};
                                   pe.out = pe.in;
                                 }});
    array.feed(&Scripted::in, {0, 0}, {9});
    array.trace_vcd(folder.path() / "t.vcd");
    EXPECT_THAT([&] { array.run(); },
                testing::Throws<OwnFault>(testing::FieldsAre(2, Position{0, 1})));
    EXPECT_THROW(array.advance(), RunError);
    EXPECT_EQ((*array[{0, 1}].in), 9);
  }
  EXPECT_EQ(parse_vcd(folder.read("t.vcd"))["pe_0_1.in"], "0=x 20=9 ");
}

int relayed(int value) {
  auto array = chain<Relay>(4, 2);
  array.feed(&Relay::in, {0, 0}, {value});
  array.run();
  return array.output_values(&Relay::out, {0, 3}).at(0);
}

TEST(OpenArray, ManyRunAtOnceOnThreadsAndWithinEachOther) {
  const auto nest = [](int value) {
    auto array = chain<Scripted>(5, 1, {[](Scripted& pe, Index, Position) {
                                   if (pe.in) pe.out = relayed(*pe.in) + 1;
                                 }});
    array.feed(&Scripted::in, {0, 0}, {value, -value});
    array.run();
    return array.output_values(&Scripted::out, {0, 4});
  };
  auto other = std::async(std::launch::async, nest, 10);
  EXPECT_EQ(nest(20), (std::vector{25, -15}));
  EXPECT_EQ(other.get(), (std::vector{15, -5}));
}

TEST(OpenEvents, AreFoundByTickAndByPosition) {
  auto array = chain<Relay>(3);
  array.feed(&Relay::in, {0, 0}, {1, 0, 5});
  EXPECT_THAT(input_error_of([&] { array.events(); }), HasSubstr("call record_events"));
  array.record_events();
  array.advance(4);
  array.record_events(false);
  array.run();

  const auto brief = [](const std::vector<PeEvent<Relay>>& events) {
    std::ostringstream text;
    for (const auto& [tick, at, pe] : events)
      text << tick << ',' << at.col << ':' << *pe.in << '>' << pe.total << ' ';
    return text.str();
  };
  EXPECT_EQ(array.events().size(), 8);
  EXPECT_EQ(brief(array.events().at_tick(3)), "3,0:5>6 3,1:0>1 3,2:1>1 ");
  EXPECT_EQ(brief(array.events().at_position({0, 1})), "2,1:1>1 3,1:0>1 4,1:5>6 ");
  EXPECT_EQ(brief(array.events().at_tick(5)), "");
}

enum class Mood : std::int8_t { kLow = -1, kHigh = 1 };

struct Assorted {
  Mood mood = Mood::kHigh;
  std::uint64_t count = ~std::uint64_t{0};
  std::vector<float> seen = {};
  In<float> in = {};
  Out<bool> out = {};

  Fields fields() { return {{"mood", mood}, {"count", count}, {"in", in}, {"out", out}}; }
  void step(Index tick, Position /*at*/) {
    if (tick == 4) mood = Mood::kLow;
    if (!in) return;
    seen.push_back(*in);
    out = *in > 0;
  }
};

TEST(OpenTraces, ShowEveryKindOfValue) {
  const ScratchFolder folder;
  OpenArray<Assorted> array(Space::line(1));
  array.trace_vcd(folder.path() / "t.vcd");
  array.trace_events(folder.path() / "e.jsonl");
  EXPECT_THAT(input_error_of([&] { array.trace_events(folder.path() / "t.vcd"); }),
              HasSubstr("t.vcd"));
  array.feed(&Assorted::in, {0, 0}, {0.5F, -HUGE_VALF});
  array.collect(&Assorted::out);
  array.advance(5);
  array.finish_traces();

  EXPECT_EQ(array.output_values(&Assorted::out, {0, 0}), (std::vector{true, false}));
  EXPECT_EQ((array[{0, 0}].seen.size()), 2U);
  EXPECT_EQ(
      folder.read("e.jsonl"),
      R"({"tick":1,"row":0,"col":0,"in":{"in":0.5},"out":{"out":1},"state":{"mood":1,"count":18446744073709551615}}
{"tick":2,"row":0,"col":0,"in":{"in":"-inf"},"out":{"out":0},"state":{"mood":1,"count":18446744073709551615}}
{"tick":4,"row":0,"col":0,"in":{"in":null},"out":{"out":null},"state":{"mood":-1,"count":18446744073709551615}}
)");
  auto signals = parse_vcd(folder.read("t.vcd"));
  EXPECT_EQ(signals["pe_0_0.in"], "0=nan 10=0.500000 20=-inf 30=nan ");
  EXPECT_EQ(signals["pe_0_0.out"], "0=x 10=1 20=0 30=x ");
  EXPECT_EQ(signals["pe_0_0.out_valid"], "0=0 10=1 30=0 ");
  EXPECT_EQ(signals["pe_0_0.mood"], "0=1 40=255 ");
  EXPECT_EQ(signals["pe_0_0.count"], "0=18446744073709551615 ");
}

/// More signals than an identifier's one letter can tell apart.
struct Wide {
  std::array<std::int16_t, 100> cells{};

  Fields fields() {
    Fields all;
    for (const std::int16_t& cell : cells)
      all.emplace_back("cell" + std::to_string(all.size()), cell);
    return all;
  }
  void step(Index tick, Position at) {
    cells.at((tick * 45 + at.col) % 100) = static_cast<std::int16_t>(tick);
  }
};

TEST(OpenTraces, CoverAWindowOfTicksAndSurviveGtkwavesConverters) {
  const ScratchFolder folder;
  OpenArray<Wide> array(Space::line(95));
  array.advance();
  array.trace_vcd(folder.path() / "t.vcd");
  array.advance();
  array.finish_traces();
  array.advance();

  auto signals = parse_vcd(folder.read("t.vcd"));
  EXPECT_EQ(signals.size(), 2U + 95 * 100);
  EXPECT_EQ(signals["array.tick"], "10=1 20=2 ");
  EXPECT_EQ(signals["pe_0_94.cell39"], "10=1 ");
  EXPECT_EQ(signals["pe_0_5.cell95"], "10=0 20=2 ");
  SKIP_UNLESS(has_program("vcd2fst"), "needs gtkwave");
  EXPECT_EQ(parse_vcd(folder.shell("vcd2fst t.vcd t.fst && fst2vcd t.fst").out), signals);
}

TEST(OpenTraces, ReportAFullDisk) {
  auto array = chain<Relay>(1);
  array.trace_vcd("/dev/full");
  array.advance();
  EXPECT_THROW(array.finish_traces(), RunError);
}

}  // namespace
}  // namespace systolic::test
