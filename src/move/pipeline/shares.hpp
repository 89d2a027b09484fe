#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "move/pipeline/arrays.hpp"
#include "move/pipeline/residency.hpp"

namespace linerate::move {

/// What one array has and wants of a device's pool, at the start of a pass.
struct Claim {
  std::uint64_t chunk_bytes = 0;
  Slot held = 0;
  Slot depth = 0;   ///< For its transfers to overlap. Zero if the pass does not name it.
  Slot wanted = 0;  ///< The most that it could use.
  bool uploaded = true;
  /// The pass's arrays have been scanned since this one was, so it may be out of use.
  bool stale = false;
};

/// How many steps apart the uses of a slot should be.
Step depth_for(Mode mode, std::uint64_t chunk_bytes, Step steps);

/// The slots for each claim. The pool must hold one chunk of each array in the pass.
///
/// An array that is merely scanned in turn with others takes no more from them than its depth:
/// otherwise each would evict the next one's chunks, and none would ever be hit.
std::vector<Slot> share_out(std::uint64_t pool_bytes, std::uint64_t alignment,
                            std::span<const Claim> claims);

}  // namespace linerate::move
