#pragma once

#include <cstdint>

#include "device/cuda/call.hpp"
#include "device/device.hpp"

// Creating or destroying an event takes a lock that stalls every other thread in the driver, for
// longer than a launch. So each context keeps those that have been used.

namespace linerate::device::cuda {

/// Null if there is none.
cudaEvent_t take_spare_event(std::uint64_t context_id, Timestamps timestamps);
/// False if there are enough, and the caller has to destroy it.
bool keep_spare_event(std::uint64_t context_id, Timestamps timestamps, cudaEvent_t event) noexcept;
void destroy_spare_events(std::uint64_t context_id, CUcontext context);

}  // namespace linerate::device::cuda
