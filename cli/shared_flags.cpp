#include "cli/shared_flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <charconv>

#include "base/cells.hpp"
#include "base/error.hpp"

namespace systolic::cli {
namespace {

std::uint64_t parse_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error == std::errc() && end == text.data() + text.size()) return seed;
  throw InputError(fmt::format("{} is not a whole number from 0 to 2^64 - 1", quote(text)));
}

bool parse_decimal_is_comma(std::string_view text) {
  constexpr std::array<std::string_view, 2> kMarks{"point", "comma"};
  return find_name("decimal mark", text, kMarks) == 1;
}

std::string parse_empty_cell(std::string_view text) {
  if (normalize_name(text) == "absent") return "absent";
  if (classify_number(text) != NumberKind::kNotANumber) return std::string(text);
  throw InputError(fmt::format("{} is neither a number nor absent", quote(text)));
}

/// One value is for every file; several are for the files in order.
template <class Value>
Command::Handler for_each_file(const std::vector<TextOptions*>& files,
                               std::optional<Value> TextOptions::*option,
                               Value (*parse)(std::string_view)) {
  return [=](std::string_view text) {
    std::vector<Cell> values;
    split_cells(text, ',', values);
    if (values.size() > files.size())
      throw InputError("there are more values than files; give one for each");
    for (std::size_t index = 0; index < files.size(); ++index) {
      const std::string_view value = values.size() == 1      ? values[0].text
                                     : index < values.size() ? values[index].text
                                                             : "auto";
      files[index]->*option =
          normalize_name(value) == "auto" ? std::nullopt : std::optional(parse(value));
    }
  };
}

void add_setting(Command& command, Machine& machine, const Setting& setting,
                 const FlagVariant* variant = nullptr) {
  const std::string help(variant != nullptr ? variant->help : setting.help);
  if (setting.name == "overlap") {
    return command.flag("--overlap,!--no-overlap", help, machine.hardware.overlap);
  }
  const auto apply = [&machine, &setting](const std::string& text) {
    apply_setting(machine, setting.name, text, Console().messages());
  };
  command.option(fmt::format("--{}", setting.name),
                 std::string(variant != nullptr ? variant->value_name : setting.value_name), help,
                 variant != nullptr && variant->handler ? variant->handler : apply);
}

}  // namespace

void ProblemFlags::add_path_flags(Command& command, bool with_b, bool required) {
  command.group("Operands");
  command.option(
      "--a", "FILE", "A: text, .npy or .mtx; - is standard input",
      [this](const std::string& path) { source_.a.path = path; }, required);
  if (!with_b) return;
  command.option(
      "--b", "FILE", "B, likewise", [this](const std::string& path) { source_.b.path = path; },
      required);
}

void ProblemFlags::add_files_to(Command& command, bool with_b) {
  files_needed_ = with_b ? 2 : 1;
  add_path_flags(command, with_b, /*required=*/true);
  add_dtype_flag(command, source_.dtype);
  add_text_flags(command, {&source_.a.text, &source_.b.text, &other_text_});
}

void ProblemFlags::add_to(Command& command) {
  add_path_flags(command, /*with_b=*/true, /*required=*/false);
  command.count("--m", "Rows of a random A, in place of files", 0, kMaxElements,
                [this](Index size) { m_ = size; });
  command.count("--k", "Columns of a random A, and rows of B", 0, kMaxElements,
                [this](Index size) { k_ = size; });
  command.count("--n", "Columns of a random B", 0, kMaxElements, [this](Index size) { n_ = size; });
  add_seed_flag(command, source_.seed);
  add_semiring_flag(command, source_.operators);
  add_dtype_flag(command, source_.dtype);
  command.flag("--transpose-a", "Use the transpose of A's file", source_.a.transpose);
  command.flag("--transpose-b", "Use the transpose of B's file", source_.b.transpose);
  add_text_flags(command, {&source_.a.text, &source_.b.text, &other_text_});
}

ProblemSource ProblemFlags::source() const {
  ProblemSource source = source_;
  if (!m_ && !k_ && !n_) {
    if (inputs().size() == files_needed_) return source;
    throw InputError(
        "give two operands, as in --a a.csv --b b.csv, or a shape to fill at random, as in --m 4 "
        "--k 4 --n 4; --help says more");
  }
  if (!inputs().empty())
    throw InputError("give either files (--a, --b) or a shape (--m, --k, --n)");
  if (!m_ || !k_ || !n_) throw InputError("random operands need all three of --m, --k and --n");
  if (source.a.transpose || source.b.transpose) {
    throw InputError(
        "random operands are made in the shape given; drop --transpose-a and --transpose-b");
  }
  source.random = {*m_, *k_, *n_};
  return source;
}

Paths ProblemFlags::inputs() const {
  Paths paths{source_.a.path, source_.b.path};
  std::erase(paths, "");
  return paths;
}

void add_text_flags(Command& command, const std::vector<TextOptions*>& files) {
  command.group(
      "Text files that could be read two ways (for A and B apart, as in --header yes,no)");
  command.option("--header", "yes|no", "Whether the first row of numbers is a header",
                 for_each_file(files, &TextOptions::header, parse_yes_or_no));
  command.option("--labels", "yes|no", "Whether the first column holds row labels",
                 for_each_file(files, &TextOptions::labels, parse_yes_or_no));
  command.option("--decimal", "point|comma", "The decimal mark; the other one groups thousands",
                 for_each_file(files, &TextOptions::decimal_comma, parse_decimal_is_comma));
  command.option("--empty", "VALUE", "What an empty cell stands for: a number, or absent",
                 for_each_file(files, &TextOptions::empty_cell, parse_empty_cell));
}

void add_semiring_flag(Command& command, OperatorPair& operators) {
  command.option("--semiring", "NAME",
                 "arithmetic (default), boolean, tropical, or any ADD_MUL pair such as max_plus",
                 [&operators](const std::string& name) { operators = OperatorPair::parse(name); });
}

void add_dtype_flag(Command& command, std::optional<DType>& dtype) {
  command.choice("--dtype", "Element type; by default the semiring and the files decide",
                 kDTypeNames, dtype);
}

void add_seed_flag(Command& command, std::uint64_t& seed) {
  command.option("--seed", "N", "Seed of the random operands (default 0)",
                 [&seed](const std::string& text) { seed = parse_seed(text); });
}

// Handlers run in the order in which their flags were added, so a preset or config comes first
// wherever it stands on the command line.
void add_array_flags(Command& command, Machine& machine) {
  command.group("Hardware");
  for (const Setting& setting : chip_settings()) {
    add_setting(command, machine, setting);
    if (setting.name == "readout") break;
  }
}

void add_hardware_flags(Command& command, Machine& machine,
                        const std::map<std::string_view, FlagVariant>& variants) {
  command.group("Hardware");
  for (const Setting& setting : chip_settings()) {
    const auto variant = variants.find(setting.name);
    add_setting(command, machine, setting, variant == variants.end() ? nullptr : &variant->second);
  }
}

void add_machine_flags(Command& command, Machine& machine) {
  add_hardware_flags(command, machine);
  add_engine_flags(command, machine);
}

void add_engine_flags(Command& command, Machine& machine) {
  command.group("Engines and checks");
  command.choice("--engine", "auto (default) is systemc up to 10^6 PE-ticks, then fast",
                 kEngineNames, machine.engine);
  command.option("--check", "LIST",
                 fmt::format("Comma list of [{}], or none; an engine with a clock is compared on "
                             "every register at every tick (default: eigen, up to 10^8 products)",
                             fmt::join(kCheckNames.names, " ")),
                 [&machine](const std::string& list) { machine.checks = parse_checks(list); });
  add_threads_flag(command, machine.threads);
  add_opencl_flags(command, machine.opencl);
}

void add_threads_flag(Command& command, int& threads) {
  command.count("--threads", "Threads to use (default: the cores available)", 1, 4096,
                [&threads](Index count) { threads = static_cast<int>(count); });
}

void add_device_flag(Command& command, OpenclSetup& opencl) {
  command.option("--device", "NAME",
                 "An index from `gpu devices`, or part of a name (default: a GPU, else PoCL)",
                 [&opencl](const std::string& name) { opencl.device = name; });
}

void add_chunk_flag(Command& command, OpenclSetup& opencl) {
  command.count("--chunk-bytes", "The most bytes of a matrix in one device buffer", 1,
                std::numeric_limits<Index>::max(),
                [&opencl](Index bytes) { opencl.options.chunk_bytes = bytes; });
}

void add_slice_flag(Command& command, OpenclSetup& opencl) {
  command.count("--slice", "Steps of k in a launch of the multipass kernel (default 16)", 1,
                kMaxElements, [&opencl](Index steps) { opencl.options.slice = steps; });
}

void add_opencl_flags(Command& command, OpenclSetup& opencl) {
  command.group("OpenCL");
  command.choice("--kernel", "auto (default) is the tuned choice", gpu::kKernelNames,
                 opencl.options.kernel);
  add_device_flag(command, opencl);
  add_chunk_flag(command, opencl);
  add_slice_flag(command, opencl);
  command.flag("--fma", "Fuse each float multiply and add, which gives up the array's bits",
               opencl.options.fused);
}

void add_quiet_flag(Command& command, Console& console) {
  command.flag("--quiet", "Leave only warnings and errors on standard error", console.quiet);
}

}  // namespace systolic::cli
