#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "device/sides.hpp"
#include "move/blocks/launches.hpp"
#include "move/lookahead.hpp"

namespace linerate::move {

/// The device's share of the work on one piece of a staged list.
struct PiecePlan {
  std::optional<std::uint64_t> place;  ///< Its offset on the device, if it is all in one place.
  std::vector<BlockLaunch> launches;
};

struct PiecePlans {
  std::vector<PiecePlan> pieces;
  std::unique_ptr<device::Buffer> tables;
};

/// Between the device's side of a list and a piece in scratch memory.
kernels::blocks::Path path_of_piece(const device::Sides& sides, DeviceSpan piece,
                                    const device::Traits& traits);

/// Has the team plan the pieces as they are needed. It refers to `list`.
std::unique_ptr<Lookahead<PiecePlan>> start_planning(const device::Sides& sides,
                                                     const device::Traits& traits,
                                                     const BlockList& list);

/// Plans all pieces, and hands their tables to the device.
PiecePlans plan_pieces(const device::Device& device, const device::Sides& sides,
                       const BlockList& list);

}  // namespace linerate::move
