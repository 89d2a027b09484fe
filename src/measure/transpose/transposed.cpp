#include "measure/transpose/transposed.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace linerate::measure {
namespace {

struct Matrices {
  Pattern pattern;
  std::uint64_t rows;
  std::uint64_t cols;
};

// Fills `part`, which starts `within` bytes into the window at `window`.
template <std::uint64_t ElementBytes>
void fill_elements(Matrices source, std::span<std::byte> part, std::uint64_t window,
                   std::uint64_t within) {
  const auto [pattern, rows, cols] = source;
  const std::uint64_t first = within / ElementBytes;
  std::uint64_t row = first % rows;
  std::uint64_t col = first / rows % cols;
  std::uint64_t plane = first - first % (rows * cols);
  for (std::size_t at = 0; at < part.size(); at += ElementBytes) {
    const auto element =
        pattern.at<ElementBytes>(window + (plane + row * cols + col) * ElementBytes);
    std::memcpy(&part[at], &element, ElementBytes);
    if (++row == rows) {
      row = 0;
      if (++col == cols) {
        col = 0;
        plane += rows * cols;
      }
    }
  }
}

}  // namespace

Contents transposed(const Pattern& pattern, const Rotation& rotation, std::uint64_t rows,
                    std::uint64_t cols, std::uint64_t element_bytes) {
  constexpr std::array fillers{fill_elements<1>, fill_elements<2>, fill_elements<4>,
                               fill_elements<8>, fill_elements<16>};
  const auto fill = fillers.at(std::countr_zero(element_bytes));
  return [=](std::span<std::byte> part, std::uint64_t offset) {
    rotation.split(part, offset, [&](std::span<std::byte> run, std::uint64_t at, bool in_window) {
      const std::uint64_t within = rotation.within_window(at);
      in_window ? fill({pattern, rows, cols}, run, at - within, within) : pattern.fill(run, at);
    });
  };
}

}  // namespace linerate::measure
