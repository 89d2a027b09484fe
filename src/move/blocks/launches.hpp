#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "kernels/blocks/plan.hpp"
#include "move/blocks/block_list.hpp"
#include "move/scratch.hpp"

// Lists that kernels copy, and how their tables reach the device.

namespace linerate::move {

/// The most that one launch may copy if its table is to fit scratch memory.
inline constexpr std::uint64_t most_blocks_in_launch = 32768;
inline constexpr std::uint64_t most_bytes_in_launch = 128 * MiB;

class BlockLaunch {
 public:
  BlockLaunch() = default;
  explicit BlockLaunch(kernels::blocks::Plan plan) : plan_(std::move(plan)) {}
  BlockLaunch(const BlockList& list, Stretch stretch, const kernels::blocks::Path& path);

  /// Unless the table is resident, this uploads it to `scratch` first.
  void run(device::Queue& queue, const kernels::blocks::Path& path, Scratch& scratch) const;
  void run_resident(device::Queue& queue, const kernels::blocks::Path& path) const {
    kernels::blocks::launch(queue, path, plan_, resident_table_);
  }

  /// Moves all their tables into one buffer, which must outlive their runs. Null if they have none.
  /// It waits for the upload, but not for any queue of the caller's.
  static std::unique_ptr<device::Buffer> make_resident(const device::Device& device,
                                                       const std::vector<BlockLaunch*>& launches);

 private:
  kernels::blocks::Plan plan_;
  DeviceSpan resident_table_{};
};

/// Enqueues a list of any length. Workers plan later launches while the device runs earlier ones.
void launch_once(device::Queue& queue, const kernels::blocks::Path& path, const BlockList& list);

}  // namespace linerate::move
