#include <cub/device/device_memcpy.cuh>

#include "cub_copy.hpp"

namespace linerate::bench {

cudaError_t cub_copy(void* workspace, std::size_t& workspace_bytes, void* const* destinations,
                     void* const* sources, const std::uint32_t* sizes, std::uint32_t count,
                     cudaStream_t stream) {
  return cub::DeviceMemcpy::Batched(workspace, workspace_bytes, sources, destinations, sizes, count,
                                    stream);
}

}  // namespace linerate::bench
