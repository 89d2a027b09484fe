#pragma once

#include <cstddef>
#include <cstdint>

#include <linerate/views.hpp>

namespace linerate::kernels {

/// The same span from a base that is a multiple of 256, so that a GPU kernel can judge alignment by
/// the offset. On a GPU, a cl_mem starts aligned.
inline DeviceSpan from_aligned_base(DeviceSpan span) {
  if (span.backend == Backend::cuda) {
    const std::uint64_t excess = reinterpret_cast<std::uintptr_t>(span.handle) % 256;
    span.handle = static_cast<std::byte*>(span.handle) - excess;
    span.offset += excess;
  }
  return span;
}

}  // namespace linerate::kernels
