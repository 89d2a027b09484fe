// One prepared list pages the same blocks into each layer of a cache.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <linerate/opencl.hpp>

int main() try {
  constexpr std::uint64_t layers = 4;
  constexpr std::uint64_t pages = 512;
  constexpr std::uint64_t page_bytes = 4096;
  constexpr std::uint64_t layer_bytes = pages * page_bytes;
  const cl::Buffer buffer(CL_MEM_READ_WRITE, layers * layer_bytes);
  if (buffer() == nullptr) {
    return 77;  // No device.
  }
  const auto queue = linerate::opencl::queue(cl::CommandQueue::getDefault()());
  const auto cache = linerate::opencl::span(buffer());
  std::vector<std::uint32_t> saved(layers * layer_bytes / sizeof(std::uint32_t));
  std::ranges::generate(saved, [at = 0U]() mutable { return at++ / 1024; });
  const auto saved_layer = [&](std::uint64_t layer) {
    return linerate::pageable(&saved[layer * saved.size() / layers], layer_bytes);
  };

  std::vector<linerate::Block> reversed;
  reversed.reserve(pages);
  for (std::uint64_t page = 0; page < pages; ++page) {
    reversed.push_back({page * page_bytes, (pages - 1 - page) * page_bytes, page_bytes});
  }
  const linerate::PreparedBlocks page_in(queue, cache, saved_layer(0), reversed);
  for (std::uint64_t layer = 0; layer < layers; ++layer) {
    linerate::copy_blocks(queue, cache.subspan(layer * layer_bytes), saved_layer(layer), page_in);
  }

  std::vector<std::uint32_t> result(saved.size());
  linerate::download(queue, result, cache);
  const bool right =
      std::equal(result.begin(), result.end(), saved.begin(),
                 [](auto found, auto page) { return found == (page ^ (pages - 1)); });
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
