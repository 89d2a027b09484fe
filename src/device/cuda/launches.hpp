#pragma once

#include <array>
#include <span>

#include "device/cuda/cuda.hpp"

namespace linerate::device::cuda {

using Parameters = std::array<void*, 16>;

/// What a launch takes. It points into the arguments.
Parameters addresses_of(std::span<const Argument> arguments);

std::unique_ptr<Batch> create_launches(CUcontext context, cudaStream_t stream,
                                       const Launches& launches);

}  // namespace linerate::device::cuda
