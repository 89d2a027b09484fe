#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <linerate/blocks.hpp>

#include "move/staging.hpp"

namespace linerate::move {

/// From the first byte that some block touches on one side, to just past the last.
struct Hull {
  std::uint64_t begin = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t bytes() const { return end - begin; }
};

/// What one pass over a list finds. Empty blocks count for nothing.
struct Summary {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;  ///< It stops at `largest_size`.
  Hull destination;
  Hull source;
  bool overflows = false;  ///< Some number is past the kernels' limit, and the rest means nothing.
};

/// A view of blocks as one stream of bytes, the blocks' own one after another.
class BlockList {
 public:
  /// Reads the whole list, if it is long on the whole team.
  explicit BlockList(std::span<const Block> blocks);

  [[nodiscard]] std::span<const Block> blocks() const { return blocks_; }
  [[nodiscard]] const Summary& summary() const { return summary_; }

  /// The longest stretch from `offset` on within both limits, give or take a few hundred blocks.
  [[nodiscard]] Stretch stretch_from(std::uint64_t offset, std::uint64_t most_bytes,
                                     std::uint64_t most_blocks) const;

  /// How many blocks `stretch` touches, or a few hundred more.
  [[nodiscard]] std::uint64_t blocks_in(Stretch stretch) const;

  /// Calls `visit(part, later)` for the part of each block within `stretch`. `later` is a block
  /// whose turn is just far enough off to prefetch it; it may be empty.
  template <class Visit>
  void for_each_part(Stretch stretch, const Visit& visit) const {
    const std::size_t mark = mark_before(stretch.offset);
    std::uint64_t skip = stretch.offset - (mark > 0 ? marks_[mark - 1] : 0);
    for (std::size_t index = mark * mark_spacing; stretch.bytes > 0; ++index) {
      const Block& block = blocks_[index];
      if (skip >= block.bytes) {
        skip -= block.bytes;
        continue;
      }
      const std::uint64_t bytes = std::min(block.bytes - skip, stretch.bytes);
      const std::size_t ahead = block.bytes < KiB ? 16 : 1;
      visit(Block{block.destination + skip, block.source + skip, bytes},
            blocks_[std::min(index + ahead, blocks_.size() - 1)]);
      stretch.bytes -= bytes;
      skip = 0;
    }
  }

 private:
  static constexpr std::size_t mark_spacing = 256;

  [[nodiscard]] std::size_t mark_before(std::uint64_t offset) const {
    return std::ranges::upper_bound(marks_, offset) - marks_.begin();
  }

  std::span<const Block> blocks_;
  Summary summary_;
  std::vector<std::uint64_t>
      marks_;  // The bytes before every `mark_spacing`th block but the first.
};

}  // namespace linerate::move
