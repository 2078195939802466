#pragma once

#include <charconv>
#include <cstring>
#include <functional>
#include <vector>

#include "base/output_file.hpp"
#include "matrix/dtype.hpp"

namespace systolic::scalesim {

/// A trace file being written: rows of a cycle and its addresses. SCALE-Sim prints the numbers
/// of a DRAM trace as floats.
template <bool AsFloats>
class TraceText {
 public:
  static constexpr std::string_view kIdle = AsFloats ? ",-1.0" : ",-1";

  TraceText(const std::filesystem::path& path, Index offset, std::function<void(Index)> wrote)
      : file_(path), offset_(offset), wrote_(std::move(wrote)) {}

  void start_row(Index cycle) { add_number(cycle); }
  void end_row() { *room()++ = '\n'; }

  void add_address(Index address) {
    *end_++ = ',';
    add_number(offset_ + static_cast<std::uint64_t>(address));
  }

  /// Copies a fixed length, which is quickest, and keeps what it needs of it.
  void add_idle(Index ports) {
    for (; ports > 0; ports -= kIdleRun) {
      std::memcpy(room(), kIdleText.data(), kIdleText.size());
      end_ += std::min(ports, kIdleRun) * kIdle.size();
    }
  }

  void commit() {
    flush();
    file_.commit();
  }

 private:
  static constexpr Index kChunk = Index{1} << 18;
  static constexpr Index kSpare = 256;
  static constexpr Index kIdleRun = 32;
  static constexpr auto kIdleText = [] {
    std::array<char, kIdleRun * kIdle.size()> text{};
    for (std::size_t at = 0; at < text.size(); ++at) text[at] = kIdle[at % kIdle.size()];
    return text;
  }();

  /// The end of the text, with room after it for any one addition and a comma.
  char*& room() {
    if (end_ - buffer_.data() > kChunk) flush();
    return end_;
  }

  template <class Number>
  void add_number(Number number) {
    char* const start = room();
    end_ = std::to_chars(start, start + kSpare / 2, number).ptr;
    if (!AsFloats) return;
    *end_++ = '.';
    *end_++ = '0';
  }

  void flush() {
    file_.write({buffer_.data(), end_});
    wrote_(end_ - buffer_.data());
    end_ = buffer_.data();
  }

  OutputFile file_;
  std::uint64_t offset_;
  std::function<void(Index)> wrote_;
  std::vector<char> buffer_ = std::vector<char>(kChunk + kSpare);
  char* end_ = buffer_.data();
};

}  // namespace systolic::scalesim
