#include <algorithm>

#include "kernels/aligned_base.hpp"
#include "kernels/blocks/plan.hpp"

namespace linerate::kernels {

extern const device::Kernel copy_few_blocks;
extern const device::Kernel copy_listed_blocks;
extern const device::Kernel copy_blocks_on_cpu;

namespace blocks {
namespace {

device::Launch gpu_launch(const Path& path, std::uint64_t tiles) {
  device::Launch launch{.groups = tiles, .group_size = TILE_THREADS, .overlap = true};
  launch.groups = launch.checked_groups();  // Kernels number tiles in 32 bits.
  // One group for each compute unit fills a link, and leaves room for other kernels.
  if (path.crosses_link) {
    launch.groups = std::min<std::uint64_t>(tiles, path.traits.compute_units);
  }
  return launch;
}

}  // namespace

void launch(device::Queue& queue, const Path& path, const Plan& plan, DeviceSpan table) {
  if (plan.tiles == 0) {
    return;
  }
  const DeviceSpan to = from_aligned_base(path.destination);
  const DeviceSpan from = from_aligned_base(path.source);
  if (!plan.has_table()) {
    queue.launch(copy_few_blocks, gpu_launch(path, plan.tiles),
                 {to, from, device::by_value(plan.few), plan.tiles});
  } else if (path.traits.kind != device::Kind::cpu) {
    queue.launch(copy_listed_blocks, gpu_launch(path, plan.tiles),
                 {to, from, table, plan.index_at, plan.tiles});
  } else {
    // Streaming pays once the output could not stay in the cache beside its source.
    const std::uint64_t streaming = 2 * plan.bytes > path.traits.cache_bytes ? 1 : 0;
    queue.launch(copy_blocks_on_cpu, {.groups = plan.tiles},
                 {to, from, table, plan.index_at, streaming});
  }
}

}  // namespace blocks
}  // namespace linerate::kernels
