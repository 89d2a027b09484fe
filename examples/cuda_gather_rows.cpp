// Rows of a table in ordinary memory, gathered on a CUDA device and then swapped in pairs there.

#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

#include <linerate/cuda.hpp>

int main() try {
  constexpr std::uint64_t width = 96;
  constexpr std::uint64_t row_bytes = width * sizeof(float);
  constexpr std::uint64_t wanted = 5000;
  std::vector<float> table(20000 * width);
  std::iota(table.begin(), table.end(), 0.0F);
  void* memory = nullptr;
  if (cudaMalloc(&memory, 2 * wanted * row_bytes) != cudaSuccess) {
    return 77;  // No GPU.
  }
  const auto queue = linerate::cuda::queue(nullptr);
  const auto gathered = linerate::cuda::span(memory, 2 * wanted * row_bytes);
  const auto swapped = gathered.subspan(wanted * row_bytes);
  const auto row_for = [](std::uint64_t index) { return index * 7919 % 20000; };

  std::vector<linerate::Block> rows;
  std::vector<linerate::Block> swaps;
  for (std::uint64_t index = 0; index < wanted; ++index) {
    rows.push_back({index * row_bytes, row_for(index) * row_bytes, row_bytes});
    swaps.push_back({index * row_bytes, (index ^ 1U) * row_bytes, row_bytes});
  }
  linerate::copy_blocks(queue, gathered, linerate::pageable(table), rows);
  const linerate::PreparedBlocks swap(queue, swapped, gathered, swaps);
  linerate::copy_blocks(queue, swap);

  std::vector<float> result(wanted * width);
  linerate::download(queue, result, swapped);
  for (std::uint64_t at = 0; at < result.size(); ++at) {
    if (result[at] != table[row_for(at / width ^ 1U) * width + at % width]) {
      return 1;
    }
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
