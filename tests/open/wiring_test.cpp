#include "tests/open/pes.hpp"

namespace systolic::test {
namespace {

#define EXPECT_REFUSED(statement, message) \
  EXPECT_THAT(input_error_of([&] { statement; }), HasSubstr(message))

std::string neighbours(const Space& space, Position at,
                       std::initializer_list<Direction> directions) {
  std::string names;
  for (const Direction direction : directions) {
    const auto next = space.neighbour(at, direction);
    names += next ? next->name() + " " : "edge ";
  }
  return names;
}

constexpr Direction kParent{"parent"};

/// A binary tree of seven, a level a row.
Space tree() {
  return {{{2, 0}, {2, 1}, {2, 2}, {2, 3}, {1, 0}, {1, 1}, {0, 0}},
          {kParent},
          [](Position at, Direction) {
            return Position{at.row - 1, at.col / 2};
          }};
}

TEST(Spaces, KnowTheirNeighboursAndEdges) {
  const auto compass = {kNorth, kSouth, kEast, kWest};
  EXPECT_EQ(neighbours(Space::line(3), {0, 2}, {kEast, kWest}), "edge pe_0_1 ");
  EXPECT_EQ(neighbours(Space::grid(2, 3), {0, 2}, compass), "edge pe_1_2 edge pe_0_1 ");
  EXPECT_EQ(neighbours(Space::torus(3, 4), {0, 3}, compass), "pe_2_3 pe_1_3 pe_0_0 pe_0_2 ");
  EXPECT_EQ(neighbours(Space::hexagonal(3, 3), {1, 1},
                       {kEast, kSouthEast, kSouthWest, kWest, kNorthWest, kNorthEast}),
            "pe_1_2 pe_2_2 pe_2_1 pe_1_0 pe_0_0 pe_0_1 ");
  EXPECT_EQ(Space::grid(2, 3).edge(kEast), (std::vector<Position>{{0, 2}, {1, 2}}));
  EXPECT_TRUE(Space::torus(2, 3).edge(kEast).empty());
  EXPECT_EQ(neighbours(tree(), {2, 3}, {kParent}), "pe_1_1 ");
  EXPECT_EQ(tree().edge(kParent), (std::vector<Position>{{0, 0}}));
}

TEST(Spaces, RefuseWhatTheyDoNotHave) {
  EXPECT_REFUSED(Space::line(0), "cannot be 1x0");
  EXPECT_REFUSED(Space::grid(Index{1} << 40, Index{1} << 40), "from 1 to 262144 positions");
  EXPECT_REFUSED(Space({}, {}, nullptr), "cannot have 0 positions");
  EXPECT_REFUSED(Space({{0, 1}, {0, 0}, {0, 1}}, {}, nullptr), "(0, 1) twice");
  EXPECT_REFUSED(Space({{0, -1}}, {}, nullptr), "from 0");
  EXPECT_REFUSED(Space({{0, 0}}, {kEast}, nullptr), "no function");
  EXPECT_REFUSED(Space::line(2).edge(kNorth), "choose from [east west]");
  EXPECT_REFUSED(chain<Relay>(2)[(Position{1, 0})], "no position (1, 0)");
}

TEST(Wiring, NamesDanglingPortsAndCanBeMended) {
  OpenArray<Relay> array(Space::grid(3, 2));
  array.connect(&Relay::out, kEast, &Relay::in);
  array.feed(&Relay::in, {0, 0}, {7});
  EXPECT_EQ(input_error_of([&] { array.advance(); }),
            "nothing drives pe_1_0.in and 1 more like it; use connect, feed or leave_empty; and "
            "nothing takes pe_0_1.out and 2 more like it; use connect, collect or discard");
  array.leave_empty(&Relay::in);
  array.collect(&Relay::out, {1, 1});
  array.collect(&Relay::out, {2, 1});
  EXPECT_REFUSED(array.run(), "nothing takes pe_0_1.out;");
  array.discard(&Relay::out);
  EXPECT_REFUSED(array.collect(&Relay::out), "both collected and discarded");
  array.run();
  EXPECT_EQ(array.discarded(), 1);
  EXPECT_REFUSED(array.outputs(&Relay::out, {0, 1}), "pe_0_1.out is not collected");
  EXPECT_REFUSED(array.connect(&Relay::out, kSouth, &Relay::in), "the array has started");
}

TEST(Wiring, NamesBothDriversOfAPort) {
  OpenArray<Relay> array(Space::line(3));
  array.feed(&Relay::in, {0, 2}, {});
  EXPECT_REFUSED(array.connect(&Relay::out, kEast, &Relay::in),
                 "pe_0_2.in would be driven twice, by a stream and by pe_0_1.out");
  // The refused call has left no link behind.
  array.connect(&Relay::out, {0, 2}, &Relay::in, {0, 1});
  EXPECT_REFUSED(array.connect(&Relay::out, {0, 0}, &Relay::in, {0, 1}),
                 "by pe_0_2.out and by pe_0_0.out");
  EXPECT_REFUSED(array.feed(&Relay::in, {0, 1}, {1}), "by pe_0_2.out and by a stream");
  EXPECT_REFUSED(array.connect(&Relay::out, {0, 0}, &Relay::in, {0, 0}, 0), "cannot take 0 ticks");
  EXPECT_REFUSED(OpenArray<Relay>(tree()).connect(&Relay::out, kParent, &Relay::in),
                 "pe_0_0.in would be driven twice, by pe_1_0.out and by pe_1_1.out");
}

TEST(Wiring, RefusesAValueThatHasNoTick) {
  auto array = chain<Relay>(1);
  array.feed(&Relay::in, {0, 0}, {1, 2}, {.first_tick = 4});
  EXPECT_REFUSED(array.feed(&Relay::in, {0, 0}, {8, 9}, {2, 3}),
                 "pe_0_0.in cannot be fed a second value at tick 5");
  EXPECT_REFUSED(array.feed(&Relay::in, {0, 0}, {8, 9}, {.period = 0}), "every 0 ticks");
  EXPECT_REFUSED(array.feed(&Relay::in, {0, 0}, {7, 8, 9}, {.period = Index{1} << 62}), "63 bits");
  array.advance(2);
  EXPECT_REFUSED(array.feed(&Relay::in, {0, 0}, {9}, {2}), "the next tick is 3");
  EXPECT_REFUSED(array.advance(-1), "cannot advance -1");
  array.run();
  EXPECT_EQ(array.output_values(&Relay::out, {0, 0}), (std::vector{1, 2}));
}

struct Misnamed {
  Fields (*list)(Misnamed&) = nullptr;
  int state = 0;
  In<int> in = {};

  Fields fields() { return list(*this); }
  void step() {}
};

TEST(Fields, MustNameEveryPortOnceAndPlainly) {
  const auto error = [](Fields (*list)(Misnamed&)) {
    return input_error_of([&] { return OpenArray<Misnamed>(Space::line(1), {list}); });
  };
  static const int kOutside = 0;
  EXPECT_EQ(error([](Misnamed& pe) { return Fields{{"in", pe.in}}; }), "no error");
  EXPECT_THAT(error([](Misnamed& pe) {
                return Fields{{"state", pe.state}};
              }),
              HasSubstr("leaves out 1 of the PE's ports"));
  EXPECT_THAT(error([](Misnamed& pe) {
                return Fields{{"in\" $end", pe.in}};
              }),
              HasSubstr("cannot name a field"));
  EXPECT_THAT(error([](Misnamed& pe) {
                return Fields{{"in", pe.in}, {"in_valid", pe.state}};
              }),
              HasSubstr("in_valid is taken"));
  EXPECT_THAT(error([](Misnamed& pe) {
                return Fields{{"in", pe.in}, {"again", pe.in}};
              }),
              HasSubstr("in and again are one member"));
  EXPECT_THAT(error([](Misnamed& pe) {
                return Fields{{"in", pe.in}, {"far", kOutside}};
              }),
              HasSubstr("far lies outside the PE"));
}

std::string error_from_step(const std::function<void(Scripted&)>& step) {
  auto array = chain<Scripted>(2, 1, {[&](Scripted& pe, Index tick, Position) {
                                 if (tick == 2) return step(pe);
                                 pe.out = pe.in;
                               }});
  array.feed(&Scripted::in, {0, 0}, {-5});
  return input_error_of([&] { array.run(); });
}

TEST(Ports, LoseNoValueUnawares) {
  EXPECT_THAT(error_from_step([](Scripted&) {}),
              HasSubstr("at tick 2, pe_0_1.in holds -5, which step did not read"));
  EXPECT_EQ(error_from_step([](Scripted& pe) { pe.in.ignore(); }), "no error");
  EXPECT_EQ(error_from_step([](Scripted& pe) { pe.out = In<int>(pe.in).value_or(0); }), "no error");
  EXPECT_THAT(error_from_step([](Scripted& pe) { pe.out = *pe.in; }),
              HasSubstr("at tick 2, pe_0_0.in is read while empty"));
  EXPECT_THAT(error_from_step([](Scripted& pe) { (pe.out = 1) = pe.in; }),
              HasSubstr("at tick 2, pe_0_1.out is written twice"));
  EXPECT_THAT(error_from_step([](Scripted& pe) { (pe.out = pe.in) = Out<int>(); }),
              HasSubstr("pe_0_1.out is written twice"));
}

}  // namespace
}  // namespace systolic::test
