#pragma once

#include <fstream>
#include <map>
#include <sstream>

#include "base/cells.hpp"
#include "tests/support/helpers.hpp"

namespace systolic::test {

using Row = std::vector<std::string>;

inline std::string contents_of(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file) << path;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

inline std::vector<Row> rows_of(const std::filesystem::path& path) {
  std::vector<Row> rows;
  std::istringstream lines(contents_of(path));
  std::vector<Cell> cells;
  for (std::string line; std::getline(lines, line);) {
    split_cells(line, ',', cells);
    rows.emplace_back();
    for (const Cell& cell : cells) rows.back().emplace_back(cell.text);
  }
  return rows;
}

/// The rows under a header, each by its columns' names.
inline std::vector<std::map<std::string, std::string>> records_of(
    const std::filesystem::path& path) {
  const std::vector<Row> rows = rows_of(path);
  std::vector<std::map<std::string, std::string>> records;
  for (std::size_t index = 1; index < rows.size(); ++index) {
    EXPECT_EQ(rows[index].size(), rows[0].size()) << path;
    records.emplace_back();
    for (std::size_t column = 0; column < rows[0].size(); ++column) {
      records.back()[rows[0][column]] = rows[index].at(column);
    }
  }
  return records;
}

/// The columns of a run's three reports, for each layer.
inline std::vector<std::map<std::string, std::string>> reports_in(
    const std::filesystem::path& run) {
  auto layers = records_of(run / "COMPUTE_REPORT.csv");
  for (const char* name : {"BANDWIDTH_REPORT.csv", "DETAILED_ACCESS_REPORT.csv"}) {
    auto more = records_of(run / name);
    EXPECT_EQ(more.size(), layers.size());
    for (std::size_t index = 0; index < layers.size(); ++index) layers[index].merge(more.at(index));
  }
  return layers;
}

struct ConfigText {
  Index rows = 2;
  Index cols = 3;
  std::string dataflow = "ws";
  Index sram_kb = 1024;
  /// 0 is `CALC`.
  Index bandwidth = 0;
  std::string run_name = "run";

  std::string text() const {
    std::ostringstream lines;
    lines << "[general]\nrun_name = " << run_name
          << "\n[architecture_presets]\nArrayHeight: " << rows << "\nArrayWidth: " << cols
          << "\nDataflow: " << dataflow << "\nBandwidth: " << bandwidth;
    for (const char* operand : {"Ifmap", "Filter", "Ofmap"}) {
      lines << "\n" << operand << "SramSzkB: " << sram_kb;
    }
    lines << "\n[run_presets]\nInterfaceBandwidth: " << (bandwidth == 0 ? "CALC" : "USER") << "\n";
    return lines.str();
  }
};

}  // namespace systolic::test
