#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>
#include <linerate/linerate.hpp>

namespace linerate::cuda {

/// A view of `stream`. The null stream means what it means in the calling file, which depends on
/// nvcc's `--default-stream`; hence the internal linkage.
static inline Queue queue(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return {Backend::cuda, stream != nullptr ? stream : cudaStreamPerThread};
#else
  return {Backend::cuda, stream};
#endif
}

/// A view of `bytes` bytes of device memory.
inline DeviceSpan span(const void* pointer, std::uint64_t bytes) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): one view serves reading and writing
  return {Backend::cuda, const_cast<void*>(pointer), 0, bytes};
}

// The ways back, for the stages of a `Pipeline`.

inline cudaStream_t stream(Queue view) { return static_cast<cudaStream_t>(view.handle); }

template <class Value>
Value* pointer(DeviceSpan view) {
  return reinterpret_cast<Value*>(static_cast<char*>(view.handle) + view.offset);
}

}  // namespace linerate::cuda
