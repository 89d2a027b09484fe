#pragma once

#include <cstddef>

#include "device/sides.hpp"
#include "move/blocks/block_list.hpp"

// One thread's copies of a stretch of a list, within the host.

namespace linerate::move {

/// From the blocks' sources to one run of bytes.
void pack_blocks(std::byte* staged, const BlockSide& source, const BlockList& list, Stretch stretch,
                 Fill fill);

/// From one run of bytes to the blocks' destinations.
void unpack_blocks(const BlockSide& destination, const std::byte* staged, const BlockList& list,
                   Stretch stretch);

/// From the sources to the destinations, both of which the host can reach.
void copy_in_host(const device::Sides& sides, const BlockList& list, Stretch stretch);

}  // namespace linerate::move
