#pragma once

#include <cstddef>
#include <cstdint>

#include <linerate/error.hpp>

#include "device/device.hpp"

namespace linerate::move {

/// Below this, one thread is all that a download can use.
inline constexpr std::uint64_t smallest_staged_download = 128 * KiB;

// The public functions, for the whole of a span that has been checked.
void upload(device::Queue& queue, DeviceSpan destination, const std::byte* source);
void download(device::Queue& queue, std::byte* destination, DeviceSpan source);

/// Waits for the queue while an error is already on its way.
inline void finish_quietly(device::Queue& queue) {
  try {
    queue.finish();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it would hide the first
  }
}

}  // namespace linerate::move
