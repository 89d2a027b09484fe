#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

namespace linerate::bench {

/// `cub::DeviceMemcpy::Batched` on arrays in device memory. With a null `workspace` it only sets
/// `workspace_bytes`.
cudaError_t cub_copy(void* workspace, std::size_t& workspace_bytes, void* const* destinations,
                     void* const* sources, const std::uint32_t* sizes, std::uint32_t count,
                     cudaStream_t stream);

}  // namespace linerate::bench
