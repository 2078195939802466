#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "report/json_report.hpp"
#include "report/page/page.hpp"
#include "report/summary.hpp"

namespace systolic::cli {
namespace {

class MultiplyCommand {
 public:
  explicit MultiplyCommand(Console& console) : console_(console), outputs_(console) {}

  void add_to(Command& command) {
    problem_.add_to(command);
    add_write_back_flags(command);
    add_machine_flags(command, options_.machine);
    add_trace_flags(command);
    outputs_.add_to(command);
    outputs_.add_page_flag(command);
  }

  int run() {
    ProblemSource source = problem_.source();
    source.vet = std::bind_front(check_machine_takes, std::cref(options_.machine));
    options_.machine.hardware.validate();
    settle_traces();
    Paths inputs = problem_.inputs();
    for (const auto* path : {&mask_, &addend_}) {
      if (*path) inputs.push_back(**path);
    }
    outputs_.spare_files_of(options_.machine);
    outputs_.open(inputs, options_.traces.paths());

    const Problem problem = load_problem(source, console_.messages());
    load_write_back(problem, problem_.other_text());
    options_.machine.progress = console_.progress();
    const ProductResult result = run_product(problem, options_, console_.messages());

    outputs_.write_result(result.c, problem.semiring().integer_infinities());
    outputs_.write_report([&] { return json_report(problem, result); });
    outputs_.write_page([&] {
      return html_page(problem, result, options_.traces.recording.get(), file_names(inputs));
    });
    if (result.overflow) console_.warn(overflow_warning(problem.semiring(), *result.overflow));
    if (result.overflow && result.array && !problem.shape().empty() && !options_.traces.any()) {
      console_.note(how_to_watch(*result.array, *result.overflow));
    }
    return outputs_.finish(summary(problem, result), result.checks);
  }

 private:
  void add_write_back_flags(Command& command) {
    command.group("GraphBLAS: C<M> = C ADD A*B");
    command.option("--mask", "FILE", "Write only the outputs where this matrix is non-zero",
                   [this](const std::string& path) { mask_ = path; });
    command.flag("--complement-mask", "Write only the other outputs",
                 options_.write_back.complement_mask);
    command.option("--accumulate", "FILE", "ADD the product to this matrix",
                   [this](const std::string& path) { addend_ = path; });
  }

  void add_trace_flags(Command& command) {
    TraceOptions& traces = options_.traces;
    command.group("Watching a run");
    command.count("--ticks", "Stop after this tick, and print C as it then stands", 0,
                  std::numeric_limits<Index>::max(),
                  [this](Index tick) { options_.stop_after_tick = tick; });
    command.flag("--trace", "Write trace.vcd and trace.gtkw, and draw each tick if the array fits",
                 trace_);
    command.option("--vcd", "FILE", "Write the waveform here",
                   [&traces](const std::string& path) { traces.vcd = path; });
    command.option("--trace-events", "FILE", "Write a JSON line for each product made",
                   [&traces](const std::string& path) { traces.events = path; });
    command.option(
        "--trace-ticks", "A:B", "Trace only these ticks, both ends included",
        [&traces](const std::string& text) { traces.ticks = parse_inclusive_range(text); });
    command.option("--trace-pes", "R0:R1,C0:C1", "Trace only these rows and columns of PEs",
                   [&traces](const std::string& text) { traces.pes = parse_pe_window(text); });
    command.flag("--force-trace", "Write a trace even if it is estimated above 1 GiB",
                 traces.allow_large);
  }

  void settle_traces() {
    TraceOptions& traces = options_.traces;
    if (trace_) {
      traces.vcd = traces.vcd.value_or("trace.vcd");
      traces.gtkw = std::filesystem::path(*traces.vcd).replace_extension(".gtkw");
      if (!console_.quiet) traces.terminal = console_.terminal();
    }
    if (outputs_.wants_page()) traces.recording = std::make_shared<Recording>();
    if (!traces.ticks && !traces.pes) return;
    if (options_.machine.engine == EngineKind::kOpencl) {
      throw InputError("opencl has no ticks or PEs to take a window of; use systemc, fast or rtl");
    }
    if (!traces.any() && !traces.recording) {
      throw InputError(
          "a window needs a trace to apply to; add --trace, --vcd, --trace-events or --html");
    }
  }

  void load_write_back(const Problem& problem, const TextOptions& text) {
    const Semiring& semiring = problem.semiring();
    WriteBack& write_back = options_.write_back;
    if (write_back.complement_mask && !mask_) throw InputError("--complement-mask needs a --mask");
    const auto load = [&](const std::filesystem::path& path, const Semiring& rules, auto vet) {
      return std::make_shared<const Matrix>(load_matrix({path, text}, rules, console_.messages(),
                                                        std::bind_front(vet, problem.shape())));
    };
    if (mask_) {
      write_back.mask =
          load(*mask_, {OperatorPair::parse("boolean"), DType::kBool}, WriteBack::check_mask_sides);
    }
    if (addend_) {
      write_back.addend = load(*addend_, {semiring.operators(), semiring.sum_encoding().dtype},
                               WriteBack::check_addend_sides);
    }
  }

  Console& console_;
  ProblemFlags problem_;
  ProductOptions options_;
  Outputs outputs_;
  bool trace_ = false;
  std::optional<std::filesystem::path> mask_;
  std::optional<std::filesystem::path> addend_;
};

}  // namespace

void define_multiply(Command program, Console& console) {
  const auto job = std::make_shared<MultiplyCommand>(console);
  job->add_to(program);
  program.examples(
      "  systolic-sim --a a.csv --b b.csv --trace\n"
      "  systolic-sim --a roads.csv --b roads.csv --semiring tropical --check rtl\n"
      "  systolic-sim --m 512 --k 512 --n 512 --dtype int8 --array 32x32 --dataflow ws --overlap "
      "\\\n"
      "      --out c.npy --report report.json\n"
      "  systolic-sim graph --help");
  program.on_run([job] { return job->run(); });
}

}  // namespace systolic::cli
