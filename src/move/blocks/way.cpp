#include "move/blocks/way.hpp"

#include "move/blocks/staged.hpp"
#include "move/mapping.hpp"
#include "move/transfer.hpp"

namespace linerate::move {
namespace {

using device::Sides;

// A launch with its table, or a staged piece, costs as much as this many of the vendor's copies.
constexpr std::uint64_t most_plain_copies = 4;

Way way_for_pageable(const device::Device& device, const Sides& sides, const Summary& list) {
  // Staging would give a CPU device twice the work.
  if (sides.to_host() && list.count <= kernels::blocks::FEW && list.bytes < smallest_mapped &&
      device.maps_in_place()) {
    return Way::driver;
  }
  if (list.count > most_plain_copies) {
    return Way::staged;
  }
  if (sides.to_host()) {
    // With NVIDIA's OpenCL, two such copies already take longer than staging.
    const std::uint64_t most = device.buffers_writes() ? most_plain_copies - 1 : 1;
    if (list.bytes < smallest_staged_download && list.count <= most) {
      return Way::driver;
    }
    return list.count == 1 ? Way::transfers : Way::staged;  // Each download would wait.
  }
  return list.bytes <= largest_inline_write && device.buffers_writes() ? Way::driver
                                                                       : Way::transfers;
}

Way way_for_pinned(const Summary& list, const Placement& placement) {
  // A copy engine is 8% faster than a kernel over PCIe, and pauses 2 to 3 us between copies.
  constexpr std::uint64_t long_for_dma = 2 * MiB;
  if (list.count < most_plain_copies || list.bytes / list.count >= long_for_dma) {
    return Way::driver;
  }
  if (placement.kernels_reach) {
    return Way::kernel;
  }
  return list.count <= kernels::blocks::FEW ? Way::driver : Way::staged;
}

}  // namespace

Way choose_way(const device::Device& device, const Sides& sides, const Summary& list,
               const Placement& placement) {
  if (sides.has(MemoryKind::pageable)) {
    return way_for_pageable(device, sides, list);
  }
  if (sides.has(MemoryKind::pinned)) {
    return way_for_pinned(list, placement);
  }
  // A GPU launches a few blocks faster than its driver starts one copy. A CPU needs a table.
  const bool tiny = list.count <= kernels::blocks::FEW && list.bytes < smallest_mapped;
  return tiny && device.maps_in_place() ? Way::driver : Way::kernel;
}

kernels::blocks::Path path_of(const Sides& sides, const device::Traits& traits) {
  return {.destination = sides.destination.span,
          .source = sides.source.span,
          .traits = traits,
          .crosses_link = sides.has(MemoryKind::pinned)};
}

void copy_without_launch(device::Queue& queue, Way way, const Sides& sides, const BlockList& list,
                         const PiecePlans* plans) {
  if (way == Way::staged) {
    if (sides.source.kind == MemoryKind::pinned) {
      queue.finish();  // Earlier work may still be writing it.
    }
    copy_staged(queue, sides, list, plans);
    return;
  }
  for (const Block& block : list.blocks()) {
    if (block.bytes == 0) {
      continue;
    }
    if (way == Way::driver) {
      sides.copy(queue, block);
    } else if (sides.from_host()) {
      upload(queue, device::part_of(sides.destination, block.destination, block.bytes),
             device::pointer_in(sides.source, block.source));
    } else {
      download(queue, device::pointer_in(sides.destination, block.destination),
               device::part_of(sides.source, block.source, block.bytes));
    }
  }
  if (way == Way::driver && sides.destination.kind == MemoryKind::pageable) {
    queue.finish();
  }
}

}  // namespace linerate::move
