#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "host/units.hpp"

namespace linerate::measure {

/// What one run of `linerate stream` does.
struct StreamShape {
  std::uint64_t bytes = 0;
  std::uint64_t chunk_bytes = 0;  ///< At most `bytes`.
  std::uint64_t pool_bytes = 0;
  std::uint64_t passes = 1;
  bool round_trip = false;
  bool pinned = false;
  bool may_repeat = true;  ///< A large source that is only read may be one file, mapped many times.
  std::optional<std::uint64_t> global_size;
  std::optional<std::uint64_t> local_size;

  [[nodiscard]] std::uint64_t chunks() const { return divide_up(bytes, chunk_bytes); }

  /// A run's length, in bytes that would take as long.
  [[nodiscard]] double effort() const {
    constexpr std::uint64_t cost_of_chunk = 256 * KiB;
    constexpr std::uint64_t cost_of_thread = 8;
    constexpr double threads_for_full_speed = 1000;
    const double slowness =
        global_size ? threads_for_full_speed / static_cast<double>(*global_size) : 0;
    const std::uint64_t overhead =
        chunks() * (cost_of_chunk + global_size.value_or(0) * cost_of_thread);
    return static_cast<double>(passes) *
           (static_cast<double>(bytes) * std::max(slowness, 1.0) + static_cast<double>(overhead));
  }
  /// Too long to be run just for warming up.
  [[nodiscard]] bool is_long() const { return effort() > 4.0 * GiB; }
};

}  // namespace linerate::measure
