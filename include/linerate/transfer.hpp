#pragma once

#include <cstdint>
#include <iterator>

#include <linerate/views.hpp>

namespace linerate {

/// Copies `bytes` bytes of host memory to the start of `destination`, in order with the other work
/// on `queue`. Returns once `source` may be reused; the data may still be on its way.
///
/// Ordinary memory is read during the call, without waiting for earlier work while the staging
/// ring has room. Pinned memory is read by the device, so the call waits for the queue.
void upload(Queue queue, DeviceSpan destination, const void* source, std::uint64_t bytes);

/// Copies the first `bytes` bytes of `source` to host memory, after the earlier work on `queue`.
/// Returns once the data has arrived.
void download(Queue queue, void* destination, DeviceSpan source, std::uint64_t bytes);

/// Waits for the staged transfers under way in the context of `queue`, and frees linerate's share
/// of that context: pinned memory, and kernels built for OpenCL. Call it before destroying or
/// resetting the context. A later call starts afresh.
void release(Queue queue);

/// Uploads the whole of a vector, array, span, string or `HostBuffer`.
template <class Array>
void upload(Queue queue, DeviceSpan destination, const Array& source) {
  upload(queue, destination, std::data(source), detail::bytes_in(source));
}

/// Fills the whole of a vector, array, span, string or `HostBuffer`.
template <class Array>
void download(Queue queue, Array&& destination, DeviceSpan source) {
  download(queue, std::data(destination), source, detail::bytes_in(destination));
}

}  // namespace linerate
