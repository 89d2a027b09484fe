#include "support/block_lists.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "support/property.hpp"

namespace linerate::test {

void BlockList::add(const Block& block) {
  blocks.push_back(block);
  if (block.bytes > 0) {
    destination_bytes = std::max(destination_bytes, block.destination + block.bytes);
    source_bytes = std::max(source_bytes, block.source + block.bytes);
  }
}

BlockList gather(std::uint64_t count, std::uint64_t bytes, std::uint64_t gap) {
  std::vector<std::uint64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(count));
  BlockList list;
  for (std::uint64_t index = 0; index < count; ++index) {
    list.add({index * (bytes + gap), order[index] * (bytes + 16), bytes});
  }
  return list;
}

BlockList draw_block_list(unsigned count_bits, unsigned byte_bits) {
  // The shape is drawn, so that it can shrink. The thousands of numbers within it are not.
  std::mt19937_64 random(draw(0, 1000));
  const std::uint64_t count = draw_size(count_bits);
  const std::uint64_t unit = std::uint64_t{1} << (draw(0, 1) * draw(0, 7));
  const std::uint64_t size = 1 + draw_size(byte_bits) / count;
  const bool equal = draw(0, 2) == 0;
  const std::uint64_t gap = draw(0, 1) * draw_size(9);
  const std::uint64_t source_step = draw(0, 2);  // In order, the same, or anywhere.

  BlockList list;
  std::uint64_t destination = unit * draw(0, 40);
  std::uint64_t source = unit * draw(0, 40);
  const std::uint64_t giant = draw(0, 3 * count);
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::uint64_t ragged =
        index == giant ? size * count : random() % (2 * size) >> random() % 4;
    const std::uint64_t bytes = round_up(equal ? size : ragged, unit);
    if (source_step == 2) {
      source = unit * (random() % (1 + size * count / unit));
    }
    list.add({destination, source, bytes});
    destination += bytes + round_up(equal ? gap : gap * (random() % 2), unit);
    source += source_step == 0 ? bytes : 0;
  }
  if (draw(0, 1) == 0) {
    std::ranges::shuffle(list.blocks, random);
  }
  return list;
}

void copy_on_host(const std::vector<Block>& blocks, std::span<std::byte> destination,
                  std::span<const std::byte> source) {
  for (const Block& block : blocks) {
    if (block.bytes > 0) {
      std::memcpy(&destination[block.destination], &source[block.source], block.bytes);
    }
  }
}

}  // namespace linerate::test
