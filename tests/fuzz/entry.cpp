// libFuzzer's entry point, for the function of targets.hpp that the build names.

#include <cstddef>
#include <cstdint>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  linerate::fuzz::LINERATE_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}
