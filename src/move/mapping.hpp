#pragma once

#include <cstddef>
#include <functional>

#include "device/device.hpp"

// Transfers for a device whose buffers map in place. The team copies straight into or out of the
// buffer, where staging would copy twice and the driver would use one core.

namespace linerate::move {

/// Below this, mapping and unmapping cost more than the team gains.
inline constexpr std::uint64_t smallest_mapped = 1 * MiB;
/// One thread's copy.
inline constexpr std::uint64_t mapped_slice_bytes = 128 * KiB;

/// Maps `span` for `use`, which must not throw. False, with nothing done, if the mapping would make
/// a write wait for the queue, or might overlap another thread's.
bool try_mapped(device::Queue& queue, DeviceSpan span, device::Access access,
                const std::function<void(std::byte* mapping)>& use);

bool try_mapped_upload(device::Queue& queue, DeviceSpan destination, const std::byte* source);
bool try_mapped_download(device::Queue& queue, std::byte* destination, DeviceSpan source);

}  // namespace linerate::move
