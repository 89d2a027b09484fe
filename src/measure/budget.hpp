#pragma once

#include <cstdint>

#include "device/info.hpp"

namespace linerate::measure {

/// The memory that is free on both sides of a link.
struct Budget {
  std::uint64_t host_bytes = 0;
  std::uint64_t device_bytes = 0;
};

/// What a row needs: `tracks` pairs of arenas, with room for at least one window each.
struct Demand {
  std::uint64_t window_bytes = 0;
  std::uint64_t tracks = 1;
  /// The driver keeps a copy of the device's arena in the host, as it may for a mapping.
  bool mirrored = false;
  bool device_alone = false;  ///< Each track has only its arena on the device.
};

/// The windows that an arena needs for all arenas together to be twice as large as the cache.
std::uint64_t windows_to_defeat(std::uint64_t cache_bytes, const Demand& demand);

/// How many of the `wanted` windows each arena can have. If not even one, throws `OutOfMemory`
/// with what is needed and what there is.
std::uint64_t windows_that_fit(std::uint64_t wanted, const Demand& demand, const Budget& budget,
                               const device::Info& info);

}  // namespace linerate::measure
