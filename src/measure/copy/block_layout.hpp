#pragma once

#include <cstdint>
#include <vector>

#include <linerate/blocks.hpp>

#include "measure/pattern.hpp"
#include "measure/rotation.hpp"

namespace linerate::measure {

/// A destination that is filled from start to end with blocks of one size, and then a remainder.
struct BlockLayout {
  std::uint64_t block_bytes = 1;
  std::uint64_t destination_bytes = 1;
  /// The blocks are distinct ones, in random order, from a source as large as the destination.
  /// Otherwise all are the same one.
  bool shuffled = false;

  [[nodiscard]] std::uint64_t whole_blocks() const { return destination_bytes / block_bytes; }
  [[nodiscard]] std::uint64_t remainder() const { return destination_bytes % block_bytes; }
  [[nodiscard]] std::uint64_t copies() const { return divide_up(destination_bytes, block_bytes); }
  [[nodiscard]] std::uint64_t bytes_of_first(std::uint64_t count) const {
    return count < copies() ? count * block_bytes : destination_bytes;
  }

  [[nodiscard]] Block at(std::uint64_t index) const;
  [[nodiscard]] std::vector<Block> first(std::uint64_t count) const;

  /// What the windows hold once the copies have run on an arena of `source`.
  [[nodiscard]] Contents result(Pattern source, const Rotation& rotation) const;
};

}  // namespace linerate::measure
