#include "measure/copy/block_layout.hpp"

#include <algorithm>
#include <bit>

#include "move/worker_pool.hpp"

namespace linerate::measure {
namespace {

// A permutation of the numbers below `count` that needs no memory. Each round is one to one on the
// next power of two, and repeating it until the result is in range keeps it so.
std::uint64_t shuffle(std::uint64_t index, std::uint64_t count) {
  const std::uint64_t mask = std::bit_ceil(count) - 1;
  const int half = (std::popcount(mask) + 2) / 2;
  do {
    for (const std::uint64_t round : {1, 2, 3, 4}) {
      index = (index * golden_multiplier + round) & mask;
      index ^= index >> half;
    }
  } while (index >= count);
  return index;
}

}  // namespace

Block BlockLayout::at(std::uint64_t index) const {
  const std::uint64_t start = index * block_bytes;
  if (index == whole_blocks()) {
    return {start, shuffled ? start : 0, remainder()};
  }
  return {start, shuffled ? shuffle(index, whole_blocks()) * block_bytes : 0, block_bytes};
}

std::vector<Block> BlockLayout::first(std::uint64_t count) const {
  std::vector<Block> blocks(count);
  move::parallel_blocks(count, 16 * KiB, [&](std::uint64_t begin, std::uint64_t length) {
    for (std::uint64_t index = begin; index < begin + length; ++index) {
      blocks[index] = at(index);
    }
  });
  return blocks;
}

Contents BlockLayout::result(Pattern source, const Rotation& rotation) const {
  return [layout = *this, source, rotation](std::span<std::byte> part, std::uint64_t offset) {
    rotation.split(part, offset, [&](std::span<std::byte> run, std::uint64_t at, bool written) {
      if (!written) {
        source.fill(run, at);
        return;
      }
      const std::uint64_t window = at - rotation.within_window(at);
      std::uint64_t skip = (at - window) % layout.block_bytes;
      for (std::uint64_t index = (at - window) / layout.block_bytes; !run.empty(); ++index) {
        const Block block = layout.at(index);
        const std::uint64_t bytes = std::min(block.bytes - skip, run.size());
        source.fill(run.first(bytes), window + block.source + skip);
        run = run.subspan(bytes);
        skip = 0;
      }
    });
  };
}

}  // namespace linerate::measure
