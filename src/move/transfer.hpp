#pragma once

#include <cstddef>
#include <cstdint>

#include "device/device.hpp"

namespace linerate::move {

/// Below this, one thread is all that a download can use.
inline constexpr std::uint64_t smallest_staged_download = 128 * KiB;

// The public functions, for the whole of a span that has been checked.
void upload(device::Queue& queue, DeviceSpan destination, const std::byte* source);
void download(device::Queue& queue, std::byte* destination, DeviceSpan source);

}  // namespace linerate::move
