#pragma once

#include <cstdint>
#include <vector>

#include <linerate/blocks.hpp>

#include "support/devices.hpp"

namespace linerate::test {

/// Blocks whose destinations do not overlap, and the least that their sides must hold.
struct BlockList {
  std::vector<Block> blocks;
  std::uint64_t destination_bytes = 1;
  std::uint64_t source_bytes = 1;

  void add(const Block& block);
};

/// `count` blocks of `bytes`, in order and `gap` apart in the destination, from shuffled sources.
BlockList gather(std::uint64_t count, std::uint64_t bytes, std::uint64_t gap = 0);

/// Within a property: up to about 2^`count_bits` blocks and 2^`byte_bits` bytes, of one size or
/// many, aligned or not, packed or apart, in any order, with empty blocks and shared sources.
BlockList draw_block_list(unsigned count_bits, unsigned byte_bits);

/// The reference. `destination` and `source` may be the same.
void copy_on_host(const std::vector<Block>& blocks, std::span<std::byte> destination,
                  std::span<const std::byte> source);

}  // namespace linerate::test
