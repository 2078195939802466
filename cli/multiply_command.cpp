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
    command.add({"GraphBLAS: C<M> = C ADD A*B",
                 {text_setting("mask", "FILE",
                               "Write only the outputs where this matrix is non-zero", mask_),
                  text_setting("accumulate", "FILE", "ADD the product to this matrix", addend_)}});
    command.add(product_settings(options_, console_.messages()));
    command.add(
        {"Watching a run",
         {switch_setting("trace",
                         "Write trace.vcd and trace.gtkw, and draw each tick if the array fits",
                         trace_)}});
    outputs_.add_to(command);
    outputs_.add_page_flag(command);
  }

  int run() {
    ProblemSource source = problem_.source();
    source.vet = [this](Shape shape, const Semiring& semiring) {
      check_product_fits(options_, shape, semiring, console_.messages());
      load_write_back(shape, semiring);
    };
    choose_traces();
    check_product_options(options_, {.mask = mask_.has_value(), .page = outputs_.wants_page()});
    Paths inputs = problem_.inputs();
    for (const auto* path : {&mask_, &addend_}) {
      if (*path) inputs.push_back(**path);
    }
    outputs_.spare_files_of(options_.machine);
    outputs_.open(inputs, options_.traces.paths());

    const Problem problem = load_problem(source, console_.messages());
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
  void choose_traces() {
    TraceOptions& traces = options_.traces;
    if (trace_) {
      traces.vcd = traces.vcd.value_or("trace.vcd");
      traces.gtkw = std::filesystem::path(*traces.vcd).replace_extension(".gtkw");
      if (!console_.quiet) traces.terminal = console_.terminal();
    }
    if (outputs_.wants_page()) traces.recording = std::make_shared<Recording>();
  }

  void load_write_back(Shape shape, const Semiring& semiring) {
    WriteBack& write_back = options_.write_back;
    const auto load = [&](const std::filesystem::path& path, const Semiring& rules, auto vet) {
      return std::make_shared<const Matrix>(load_matrix(
          {path, problem_.other_text()}, rules, console_.messages(), std::bind_front(vet, shape)));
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
