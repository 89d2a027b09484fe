#include "move/pipeline/shares.hpp"

#include <algorithm>

namespace linerate::move {
namespace {

// Chunks under way for half a millisecond of PCIe 5 ride out a thread that wakes late...
constexpr std::uint64_t bytes_under_way = 32 * MiB;
constexpr std::uint64_t largest_depth = 32;
// ...but each costs a hit in later passes, so they are at most this share of the chunks.
constexpr std::uint64_t steps_for_each_depth = 16;

}  // namespace

Step depth_for(Mode mode, std::uint64_t chunk_bytes, Step steps) {
  if (mode == Mode::transient) {
    return 1;  // Kernels run one after another.
  }
  // One slot for each engine that works at once, and if it is cheap, one or more to spare.
  const std::uint64_t engines = mode == Mode::read_write ? 3 : 2;
  const std::uint64_t ample = std::clamp(bytes_under_way / chunk_bytes, engines + 1, largest_depth);
  const std::uint64_t depth = std::clamp(steps / steps_for_each_depth, engines, ample);
  return std::min(static_cast<Step>(depth), steps);
}

std::vector<Slot> share_out(std::uint64_t pool_bytes, std::uint64_t alignment,
                            std::span<const Claim> claims) {
  std::vector<Slot> slots(claims.size());
  std::uint64_t left = pool_bytes;
  std::uint64_t padding = 0;
  // The first few slots are counted without their padding, so that a pool of two chunks holds two.
  for (Slot level = 0; level < largest_depth; ++level) {
    for (std::size_t at = 0; at < claims.size(); ++at) {
      if (const Claim& claim = claims[at]; level < claim.depth && claim.chunk_bytes <= left) {
        ++slots[at];
        left -= claim.chunk_bytes;
        padding += round_up(claim.chunk_bytes, alignment) - claim.chunk_bytes;
      }
    }
  }
  left -= std::min(left, padding);

  const auto grant = [&](const auto& goal_of) {
    for (std::size_t at = 0; at < claims.size(); ++at) {
      const std::uint64_t stride = round_up(claims[at].chunk_bytes, alignment);
      const Slot goal = std::max<Slot>(goal_of(claims[at]), slots[at]);
      const std::uint64_t more = std::min<std::uint64_t>(goal - slots[at], left / stride);
      slots[at] += static_cast<Slot>(more);
      left -= more * stride;
    }
  };
  grant([](const Claim& claim) { return std::min(claim.held, claim.wanted); });
  grant([](const Claim& claim) { return claim.depth == 0 && !claim.stale ? claim.held : 0; });
  grant([](const Claim& claim) { return claim.wanted; });
  grant([](const Claim& claim) { return claim.held; });
  return slots;
}

}  // namespace linerate::move
