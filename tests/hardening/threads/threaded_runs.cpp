// Runs each of the fast engine's multipliers on several threads, and expects one thread's bits.
// With --race it makes a race on purpose, to show that the sanitizer is watching.

#include <fmt/format.h>

#include <latch>

#include "base/parallel.hpp"
#include "matrix/random_matrix.hpp"
#include "sim/fast/fast_engine.hpp"

namespace systolic {
namespace {

struct ThreadedCase {
  std::string_view semiring;
  DType dtype;
  Shape shape;
  bool has_absent_entries = false;
};

bool threads_change_nothing(const ThreadedCase& run) {
  Matrix a = random_matrix(run.dtype, run.shape.m, run.shape.k, 1);
  a.set_present({0, 0}, !run.has_absent_entries);
  const EdgeStreams streams(Problem(a, random_matrix(run.dtype, run.shape.k, run.shape.n, 2),
                                    OperatorPair::parse(run.semiring)),
                            Schedule(run.shape, {}));
  double share_done = 0;
  const auto alone = make_fast_engine(streams);
  const auto shared = make_fast_engine(streams, {3, [&](double share) { share_done = share; }});
  for (Engine* engine : {alone.get(), shared.get()}) engine->advance(engine->total_ticks());
  return alone->result() == shared->result() && alone->counts() == shared->counts() &&
         share_done <= 1;
}

int race_on_purpose() {
  std::latch both_started(2);
  int unguarded = 0;
  parallel_for(2, 2, [&](Index task, bool /*on_calling_thread*/) {
    both_started.arrive_and_wait();
    unguarded = static_cast<int>(task);
  });
  return unguarded > 1 ? 1 : 0;
}

}  // namespace
}  // namespace systolic

int main(int argc, char** argv) {
  using namespace systolic;
  if (argc > 1 && std::string_view(argv[1]) == "--race") return race_on_purpose();
  // Each is just large enough to be shared out: by rows, by columns, and the counting too.
  const std::vector<ThreadedCase> runs{{"arithmetic", DType::kFloat32, {131, 129, 385}},
                                       {"arithmetic", DType::kInt64, {41, 150, 1031}},
                                       {"tropical", DType::kInt16, {131, 129, 255}, true},
                                       {"max_absdiff", DType::kFloat64, {131, 129, 255}},
                                       {"boolean", DType::kBool, {67, 65, 2051}},
                                       {"boolean", DType::kBool, {2053, 4099, 1}}};
  for (const ThreadedCase& run : runs) {
    if (threads_change_nothing(run)) continue;
    fmt::print(stderr, "Threads changed the outcome of {} on {}\n", run.semiring,
               kDTypeNames[run.dtype]);
    return 1;
  }
  return 0;
}
