#pragma once

#include <optional>

#include "cli/shared_flags.hpp"

namespace systolic::cli {

/// `--out` and `--report`. The files are opened before the work, so a wrong path shows at once.
class Outputs {
 public:
  explicit Outputs(Console& console) : console_(console) {}

  void add_to(Command& command, bool with_report = true);
  /// `others` are further files that the command will write.
  void open(const Paths& inputs, Paths others = {});

  bool result_goes_to_file() const { return result_path_ != "-"; }
  /// For a result that is no matrix. Throws an InputError if `--out` names another format.
  OutputFile& csv_result();
  void write_result(const Matrix& matrix, bool integer_infinities);
  void write_report(const std::function<std::string()>& make_report);

  /// Commits the files, prints the summary and any disagreement, and returns the exit status.
  /// A result that a check disputes does not replace a file.
  int finish(const std::string& summary, const CheckResults& checks = {});

 private:
  Console& console_;
  std::filesystem::path result_path_ = "-";
  std::optional<std::filesystem::path> report_path_;
  MatrixFormat format_ = MatrixFormat::kCsv;
  std::optional<OutputFile> result_;
  std::optional<OutputFile> report_;
};

}  // namespace systolic::cli
