#pragma once

#include "move/blocks/piece_plans.hpp"

// Lists between a device and host memory that its kernels cannot reach. The team packs the blocks
// into pieces, which go through the ring to scratch memory, where a kernel spreads them out; or the
// other way round. A piece that is all in one place on the device goes straight there.

namespace linerate::move {

/// Returns once the host's side has been read or written. `plans` may be null.
void copy_staged(device::Queue& queue, const device::Sides& sides, const BlockList& list,
                 const PiecePlans* plans);

}  // namespace linerate::move
