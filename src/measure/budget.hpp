#pragma once

#include <cstdint>
#include <string>

#include "device/info.hpp"

namespace linerate::measure {

/// The memory that is free on both sides of a link.
struct Budget {
  std::uint64_t host_bytes = 0;
  std::uint64_t device_bytes = 0;

  /// Less what the library and the driver may yet need.
  [[nodiscard]] std::uint64_t usable_host_bytes() const;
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

/// Throws `OutOfMemory` with what is needed `where`, and what there is, unless it fits.
void require_room(std::uint64_t bytes, std::uint64_t room, const std::string& where);

/// How many of the `wanted` windows fit `room`, that many times over. Throws so if not even one.
std::uint64_t windows_within(std::uint64_t wanted, std::uint64_t window_bytes, std::uint64_t copies,
                             std::uint64_t room, const std::string& where);

/// The same for each arena of `demand`, on both sides.
std::uint64_t windows_that_fit(std::uint64_t wanted, const Demand& demand, const Budget& budget,
                               const device::Info& info);

}  // namespace linerate::measure
