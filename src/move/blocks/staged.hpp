#pragma once

#include <optional>
#include <vector>

#include "device/sides.hpp"
#include "move/blocks/launches.hpp"

// Lists between a device and host memory that its kernels cannot reach. The team packs the blocks
// into pieces, which go through the ring to scratch memory, where a kernel spreads them out; or the
// other way round. A piece that is all in one place on the device goes straight there.

namespace linerate::move {

/// The device's share of the work on one piece.
struct PiecePlan {
  std::optional<std::uint64_t> place;  ///< Its offset on the device, if it is all in one place.
  std::vector<BlockLaunch> launches;
};

struct PiecePlans {
  std::vector<PiecePlan> pieces;
  std::unique_ptr<device::Buffer> tables;
};

/// Plans all pieces, and hands their tables to the device.
PiecePlans plan_pieces(const device::Device& device, const device::Sides& sides,
                       const BlockList& list);

/// Returns once the host's side has been read or written. `plans` may be null.
void copy_staged(device::Queue& queue, const device::Sides& sides, const BlockList& list,
                 const PiecePlans* plans);

}  // namespace linerate::move
