#include "move/blocks/by_driver.hpp"

#include <algorithm>

#include <linerate/error.hpp>

#include "device/quietly.hpp"
#include "move/transfer.hpp"

namespace linerate::move {
namespace {

// How many of `bytes` from `offset` on lie in one allocation.
std::uint64_t undivided_bytes(const device::Device& device, const BlockSide& side,
                              std::uint64_t offset, std::uint64_t bytes) {
  if (side.kind == MemoryKind::device && !side.is_anywhere) {
    return bytes;
  }
  const auto found = device.allocation_at(device::pointer_in(side, offset));
  return found && found->bytes_left > 0 ? std::min(found->bytes_left, bytes) : bytes;
}

// `upload` and `download` see to their own side in the host.
void copy_block(device::Queue& queue, const device::Sides& sides, Block block, bool undivided,
                bool downloads) {
  const bool uploads = sides.source.kind == MemoryKind::pageable;
  while (block.bytes > 0) {
    Block part = block;
    if (!undivided && !downloads) {
      part.bytes = undivided_bytes(queue.device(), sides.destination, part.destination, part.bytes);
    }
    if (!undivided && !uploads) {
      part.bytes = undivided_bytes(queue.device(), sides.source, part.source, part.bytes);
    }
    if (uploads) {
      upload(queue, device::part_of(sides.destination, part.destination, part.bytes),
             device::pointer_in(sides.source, part.source));
    } else if (downloads) {
      download(queue, device::pointer_in(sides.destination, part.destination),
               device::part_of(sides.source, part.source, part.bytes));
    } else {
      sides.copy(queue, part);
    }
    block = {block.destination + part.bytes, block.source + part.bytes, block.bytes - part.bytes};
  }
}

}  // namespace

void copy_by_driver(device::Queue& queue, const device::Sides& sides, const BlockList& list,
                    Stretch stretch, bool undivided) {
  // A download waits by itself, which suits a lone block. Several share one wait.
  const bool to_pageable = sides.destination.kind == MemoryKind::pageable;
  const bool downloads = to_pageable && list.summary().count == 1;
  const bool awaits = to_pageable && !downloads;
  try {
    list.for_each_part(stretch, [&](const Block& part, const Block& /*later*/) {
      copy_block(queue, sides, part, undivided, downloads);
    });
    if (awaits) {
      queue.finish();
    }
  } catch (const Error&) {
    if (awaits) {
      // Earlier copies may still write to what the caller is about to free.
      quietly([&] { queue.finish(); });
    }
    throw;
  }
}

}  // namespace linerate::move
