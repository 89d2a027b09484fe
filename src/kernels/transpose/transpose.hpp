#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "kernels/transpose/plan.hpp"

namespace linerate::kernels {

/// Enqueues the transpose of a valid, non-empty layout, by the kernel that suits such a device.
/// Returns that kernel.
const device::Kernel& transpose(device::Queue& queue, const device::Traits& traits,
                                DeviceSpan destination, DeviceSpan source,
                                const transposing::Layout& layout, std::uint64_t element_bytes);

}  // namespace linerate::kernels
