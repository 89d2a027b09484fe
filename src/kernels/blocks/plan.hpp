#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <linerate/blocks.hpp>

#include "device/device.hpp"

namespace linerate::kernels::blocks {

using uint = std::uint32_t;
using ulong = std::uint64_t;
#include "kernels/blocks/table.cl"

/// No block may reach past this offset.
inline constexpr std::uint64_t offset_limit = NUMBER_OF(~std::uint64_t{0}) + 1;

/// Where a kernel copies, and on what.
struct Path {
  DeviceSpan destination;
  DeviceSpan source;
  device::Traits traits;
  bool crosses_link = false;  ///< One side lies in host memory.
};

/// A list of blocks, cut into tiles for one launch.
struct Plan {
  std::uint64_t bytes = 0;
  std::uint64_t tiles = 0;
  FewBlocks few{};                   ///< Unless it has a table.
  std::vector<std::uint64_t> table;  ///< As table.cl describes.
  std::uint64_t index_at = 0;

  [[nodiscard]] bool has_table() const { return index_at > 0; }
};

/// Whether a plan of that many blocks needs no table.
inline bool is_few(std::uint64_t blocks, const device::Traits& traits) {
  return blocks <= FEW && traits.kind != device::Kind::cpu;
}

/// Lengthens `block` by `next`, if that goes on from it on both sides.
inline bool try_merge(Block& block, const Block& next) {
  const bool goes_on = block.destination + block.bytes == next.destination &&
                       block.source + block.bytes == next.source;
  block.bytes += goes_on ? next.bytes : 0;
  return goes_on;
}

class Tiler;

/// Plans one launch. The plan is right on any path of the same device, and fastest on one that is
/// aligned like `path`.
class Planner : Immovable {
 public:
  /// The sizes are those expected, and matter only for speed.
  Planner(const Path& path, std::uint64_t blocks, std::uint64_t bytes);
  ~Planner();

  void add(const Block& block) {
    if (block.bytes > 0 && (waiting_ == 0 || !try_merge(blocks_[waiting_ - 1], block))) {
      if (waiting_ == blocks_.size()) {
        tile_waiting();
      }
      blocks_[waiting_++] = block;
    }
  }

  /// The one block into which all so far have merged, if they have.
  [[nodiscard]] std::optional<Block> only_block() const {
    return !tiler_ && waiting_ == 1 ? std::optional(blocks_[0]) : std::nullopt;
  }

  Plan finish() &&;

 private:
  void tile_waiting();

  Path path_;
  std::uint64_t expected_blocks_;
  std::uint64_t expected_bytes_;
  std::array<Block, FEW> blocks_;
  std::size_t waiting_ = 0;
  std::unique_ptr<Tiler> tiler_;  // Once there are more than a few.
};

/// Enqueues the copies. `table` is where the plan's table lies on the device, if it has one.
void launch(device::Queue& queue, const Path& path, const Plan& plan, DeviceSpan table);

}  // namespace linerate::kernels::blocks
