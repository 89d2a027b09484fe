#include "move/pipeline/shares.hpp"

#include <algorithm>

namespace linerate::move {
namespace {

// Chunks under way for half a millisecond of PCIe 5 ride out a thread that wakes late...
constexpr std::uint64_t bytes_under_way = 32 * MiB;
constexpr std::uint64_t largest_depth = 32;
// ...but each costs a hit in later passes, so they are at most this share of the chunks.
constexpr std::uint64_t steps_for_each_depth = 16;
// So that a pool of exactly ten chunks holds ten, whatever their alignment. Drivers round off more.
constexpr std::uint64_t uncounted_padding = 64 * KiB;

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
  std::uint64_t left_with_padding = std::max(pool_bytes, pool_bytes + uncounted_padding);
  const auto give = [&](std::size_t at, std::uint64_t count) {
    slots[at] += static_cast<Slot>(count);
    left -= count * claims[at].chunk_bytes;
    left_with_padding -=
        std::min(left_with_padding, count * round_up(claims[at].chunk_bytes, alignment));
  };
  std::vector<std::size_t> named;
  for (std::size_t at = 0; at < claims.size(); ++at) {
    if (claims[at].depth > 0) {
      named.push_back(at);
    }
  }
  for (Slot level = 0; level < largest_depth; ++level) {
    for (const std::size_t at : named) {
      give(at, level < claims[at].depth && claims[at].chunk_bytes <= left ? 1 : 0);
    }
  }

  const auto grant = [&](const auto& goal_of) {
    for (std::size_t at = 0; at < claims.size(); ++at) {
      const std::uint64_t bytes = claims[at].chunk_bytes;
      const std::uint64_t missing = std::max<Slot>(goal_of(claims[at]), slots[at]) - slots[at];
      give(at, std::min({missing, left / bytes, left_with_padding / round_up(bytes, alignment)}));
    }
  };
  // What is cached and still in use stays: first that of this pass, then that of others.
  grant([](const Claim& claim) { return claim.uploaded ? std::min(claim.held, claim.wanted) : 0; });
  grant([](const Claim& claim) {
    return claim.uploaded && claim.depth == 0 && !claim.stale ? claim.held : 0;
  });
  // Then arrays grow. A kept chunk saves an upload in every later run, and a write-back only in
  // this.
  grant([](const Claim& claim) { return claim.uploaded ? claim.wanted : 0; });
  grant([](const Claim& claim) { return claim.wanted; });
  // Nothing is given up without need.
  grant([](const Claim& claim) { return claim.held; });
  return slots;
}

}  // namespace linerate::move
