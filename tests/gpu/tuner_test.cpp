#include "gpu/tuner.hpp"

#include "tests/gpu/support.hpp"

namespace systolic::test {
namespace {

using gpu::Blocking;
using gpu::Family;
using gpu::Kernel;
using gpu::KernelChoice;
using gpu::ShapeClass;

const KernelChoice kSmallBlocks{Kernel::kBlocked, Blocking{Family::kCpu, 2, 2, 3, 2, 8}};
const KernelChoice kTooLarge{Kernel::kBlocked, Blocking{Family::kGpu, 1024, 1024}};

std::vector<gpu::Winner> square_winner(const KernelChoice& choice) {
  return {{{}, DType::kFloat32, ShapeClass::kSquare, choice}};
}

std::optional<KernelChoice> saved_for(const std::filesystem::path& path,
                                      const gpu::Device& device) {
  return gpu::TuningCache(path).find(device, {}, DType::kFloat32, ShapeClass::kSquare);
}

gpu::Run run_square(gpu::Context& context, Kernel kernel, std::string_view name = "arithmetic") {
  const Problem problem = fresh_problem({32, 32, 32}, semiring_of(name));
  const auto result =
      gpu::multiply(context, problem.a(), problem.b(), problem.semiring().operators(), {kernel});
  EXPECT_TRUE(same_matrix(result.matrix, scalar_fold(problem)));
  return result.run;
}

TEST(Tuner, TriesEveryCandidateOnEveryShapeAndSavesTheQuickest) {
  const ScratchFolder folder;
  const auto path = folder.path() / "new" / "tuning.json";
  gpu::Context context("", path);
  std::vector<Index> remaining;
  const gpu::Tuning tuning = gpu::tune(
      context, {.size = 64,
                .candidates = {{Kernel::kVec4}, kTooLarge, kSmallBlocks},
                .progress = [&](Index done, Index all) { remaining.push_back(all - done); }});
  EXPECT_THAT(remaining, testing::ElementsAre(11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
  ASSERT_EQ(tuning.trials.size(), 12);
  ASSERT_EQ(tuning.winners.size(), 4);
  for (std::size_t shape = 0; shape < 4; ++shape) {
    const auto trials = std::span(tuning.trials).subspan(3 * shape, 3);
    EXPECT_EQ(gpu::classify(trials[0].extent), trials[0].shape);
    EXPECT_THAT(trials[1].rejection.value_or(""), HasSubstr("work-groups"));
    const gpu::Trial& best = trials[trials[2].kernel_seconds < trials[0].kernel_seconds ? 2 : 0];
    EXPECT_TRUE(best.won);
    EXPECT_EQ(tuning.winners[shape].choice, best.choice);
    EXPECT_EQ(gpu::TuningCache(path).find(context.device(), {}, DType::kFloat32, best.shape),
              best.choice);
  }
  EXPECT_EQ(run_square(context, Kernel::kAuto).kernel, tuning.winners.front().choice.name());
}

TEST(Tuner, ExplainsARequestThatCannotWork) {
  gpu::Context& context = shared_context();
  EXPECT_THAT(input_error_of([&] { gpu::tune(context, {.size = 5}); }), HasSubstr("64 to 8192"));
  EXPECT_THAT(input_error_of([&] { gpu::tune(context, {.candidates = {{Kernel::kAuto}}}); }),
              HasSubstr("leaves the choice open"));
  EXPECT_THAT(run_error_of([&] { gpu::tune(context, {.size = 64, .candidates = {kTooLarge}}); }),
              HasSubstr("no kernel worked on the square shape"));
}

TEST(Tuner, ItsOwnCandidatesAreValid) {
  gpu::Device device = shared_context().device();
  for (const auto kind : {gpu::DeviceKind::kCpu, gpu::DeviceKind::kGpu}) {
    device.kind = kind;
    for (const Index entry_bytes : {1, 4, 8}) {
      const auto candidates = gpu::tuning_candidates(device, entry_bytes);
      EXPECT_GT(candidates.size(), 10);
      for (const KernelChoice& choice : candidates) {
        EXPECT_EQ(gpu::find_flaw(choice.blocking.value_or(Blocking{})), std::nullopt);
      }
    }
  }
}

TEST(Tuner, VerificationFindsOneWrongBitAnywhere) {
  const Problem problem = fresh_problem({4, 9, 6}, semiring_of("arithmetic"));
  const Matrix right = scalar_fold(problem);
  EXPECT_EQ(gpu::find_wrong_output(problem.a(), problem.b(), {}, right, 24), std::nullopt);
  for (Index index = 0; index < right.size(); ++index) {
    const Element at{index / 6, index % 6};
    Matrix wrong = right;
    wrong.set_word(at, right.word(at) ^ 1);
    EXPECT_EQ(gpu::find_wrong_output(problem.a(), problem.b(), {}, wrong, 24), at);
  }
}

TEST(TuningCache, AutoAndBlockedFollowItOnlyWhereItApplies) {
  gpu::Context context("", "");
  EXPECT_FALSE(run_square(context, Kernel::kAuto).tuned);

  context.tuning().save(context.device(), square_winner(kSmallBlocks));
  EXPECT_TRUE(run_square(context, Kernel::kAuto).tuned);
  EXPECT_EQ(run_square(context, Kernel::kBlocked).kernel, kSmallBlocks.name());
  EXPECT_FALSE(run_square(context, Kernel::kAuto, "tropical").tuned);

  context.tuning().save(context.device(), square_winner({Kernel::kVec4}));
  EXPECT_EQ(run_square(context, Kernel::kAuto).kernel, "vec4");
  EXPECT_FALSE(run_square(context, Kernel::kBlocked).tuned);

  context.tuning().save(context.device(), square_winner(kTooLarge));
  EXPECT_FALSE(run_square(context, Kernel::kAuto).tuned);
}

TEST(TuningCache, KeepsDevicesAndDriversApart) {
  const ScratchFolder folder;
  const auto path = folder.path() / "tuning.json";
  const gpu::Device first{.name = "one", .driver = "1.0"};
  const gpu::Device upgraded{.name = "one", .driver = "2.0"};
  const gpu::Device second{.name = "two", .driver = "1.0"};
  gpu::TuningCache opened_earlier(path);
  gpu::TuningCache(path).save(first, square_winner(kSmallBlocks));
  opened_earlier.save(second, square_winner({Kernel::kTiled16}));
  EXPECT_EQ(saved_for(path, first), kSmallBlocks);
  EXPECT_EQ(saved_for(path, second), KernelChoice{Kernel::kTiled16});
  EXPECT_EQ(saved_for(path, upgraded), std::nullopt);
  EXPECT_THAT(folder.names(), testing::ElementsAre("tuning.json"));
}

TEST(TuningCache, ADamagedFileIsIgnoredWithANoteAndCanBeReplaced) {
  const ScratchFolder folder;
  const auto path = folder.path() / "tuning.json";
  const gpu::Device device{.name = "one", .driver = "1.0"};
  EXPECT_EQ(gpu::TuningCache(path).note(), std::nullopt);
  gpu::TuningCache(path).save(device, square_winner(kSmallBlocks));
  const std::string whole = folder.read("tuning.json");
  const auto with = [&](std::string_view from, std::string_view to) {
    return std::string(whole).replace(whole.find(from), from.size(), to);
  };
  for (const std::string& damaged :
       {std::string(), whole.substr(0, whole.size() / 2), std::string("[1]"),
        with("\"format\": 1", "\"format\": 2"), with("\"width\": 8", "\"width\": 3"),
        with("\"width\": 8", "\"width\": 4294967304"), with("\"width\": 8", R"("width": "8")"),
        with("\"width\"", "\"breadth\""), with("blocked", "auto"), with("float32", "float33")}) {
    gpu::TuningCache cache(folder.write("tuning.json", damaged));
    EXPECT_THAT(cache.note().value_or(""), HasSubstr(path.string())) << damaged;
    EXPECT_EQ(saved_for(path, device), std::nullopt);
    cache.save(device, square_winner(kSmallBlocks));
    EXPECT_EQ(folder.read("tuning.json"), whole);
  }
  EXPECT_NE(gpu::TuningCache(folder.path()).note(), std::nullopt);
}

TEST(TuningCache, AFolderThatCannotBeMadeIsAMessage) {
  const ScratchFolder folder;
  gpu::TuningCache cache(folder.write("file", "") / "tuning.json");
  EXPECT_THAT(run_error_of([&] { cache.save({}, square_winner(kSmallBlocks)); }),
              HasSubstr("XDG_CACHE_HOME"));
}

TEST(TuningCache, LivesInTheUsersCacheFolder) {
  if (const ScratchFolder folder; !is_rerun()) {
    rerun_this_test(folder, "XDG_CACHE_HOME=/cache HOME=/home/user");
    return;
  }
  EXPECT_EQ(gpu::default_tuning_cache(), "/cache/systolic-sim/tuning.json");
  unsetenv("XDG_CACHE_HOME");
  EXPECT_EQ(gpu::default_tuning_cache(), "/home/user/.cache/systolic-sim/tuning.json");
  unsetenv("HOME");
  EXPECT_EQ(gpu::default_tuning_cache(), "");
}

}  // namespace
}  // namespace systolic::test
