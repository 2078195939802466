#include <fmt/format.h>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "report/comparison_table.hpp"
#include "report/json_report.hpp"
#include "report/page/page.hpp"
#include "report/summary.hpp"

namespace systolic::cli {
namespace {

enum class TableFormat { kTable, kCsv, kJson };
constexpr EnumNames<TableFormat, 3> kTableFormatNames{"format", {"table", "csv", "json"}};

class CompareCommand {
 public:
  explicit CompareCommand(Console& console) : console_(console), outputs_(console) {}

  void add_to(Command& command) {
    problem_.add_to(command);
    Settings hardware = hardware_settings(options_.machine, console_.messages());
    hardware.at("clock-mhz").help = "The modelled array's clock (default 1000)";
    command.add(hardware);
    command.add(
        engine_settings(options_.machine).only({"threads", "device", "chunk-bytes", "slice"}));
    command.group("Engines and checks");
    command.flag("--slow", "Also run backends that would take over half a minute",
                 options_.run_slow);
    outputs_.add_to(command);
    outputs_.add_page_flag(command);
    command.choice("--format", "By default --out's extension decides", kTableFormatNames, format_);
  }

  int run() {
    ProblemSource source = problem_.source();
    source.vet = [this](Shape shape, const Semiring& semiring) {
      check_product_fits({options_.machine}, shape, semiring, console_.messages());
      const OpenclSetup& opencl = options_.machine.opencl;
      if (!opencl.device.empty()) opencl.context(console_.messages());
    };
    outputs_.spare_files_of(options_.machine);
    OutputFile& out = outputs_.open_for_text(problem_.inputs(), {".csv", ".json", ".txt"});
    const Problem problem = load_problem(source, console_.messages());
    options_.machine.progress = console_.progress();
    const CompareResult comparison = run_compare(problem, options_, console_.messages());

    const std::string json = json_report(problem, comparison);
    const TableFormat format =
        format_.value_or(out.path().extension() == ".csv"    ? TableFormat::kCsv
                         : out.path().extension() == ".json" ? TableFormat::kJson
                                                             : TableFormat::kTable);
    out.write(format == TableFormat::kJson  ? json
              : format == TableFormat::kCsv ? comparison_csv(comparison)
                                            : comparison_table(problem, comparison));
    outputs_.write_report([&] { return std::string(json); });
    outputs_.write_page(
        [&] { return html_page(problem, comparison, file_names(problem_.inputs())); });
    outputs_.finish("");
    if (comparison.overflow)
      console_.warn(overflow_warning(problem.semiring(), *comparison.overflow));
    for (const BackendRun& backend : comparison.backends) {
      if (backend.difference)
        console_.error(fmt::format("{} disagrees: {}", backend.name, *backend.difference));
    }
    return comparison.all_agree() ? 0 : 1;
  }

 private:
  Console& console_;
  ProblemFlags problem_;
  CompareOptions options_;
  Outputs outputs_;
  std::optional<TableFormat> format_;
};

}  // namespace

void define_compare(Command program, Console& console) {
  const auto job = std::make_shared<CompareCommand>(console);
  Command command =
      program.add_command("compare", "Run one product on every engine and OpenCL kernel");
  job->add_to(command);
  command.examples(
      "  systolic-sim compare --m 256 --k 256 --n 256 --dtype int8 --array 32x32 --clock-mhz 700");
  command.on_run([job] { return job->run(); });
}

}  // namespace systolic::cli
