// Stands in for libFuzzer: gives the target every file in a folder, whole and cut short.

#include <iostream>

#include "tests/hardening/fuzz/support/checks.hpp"

int main(int argc, char** argv) try {
  using namespace systolic;
  fuzz::require(argc == 2 && !std::filesystem::is_empty(argv[1]), "a folder of seeds is named");
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::cout << entry.path() << std::endl;
    InputFile file(entry.path());
    const std::string bytes = file.read(0, file.size());
    for (std::size_t length = 0; length <= bytes.size(); ++length) {
      LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(bytes.data()), length);
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
