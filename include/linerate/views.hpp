#pragma once

#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>

#include <linerate/error.hpp>

namespace linerate {

enum class Backend : std::uint8_t { cuda, opencl };

/// A CUDA stream or an in-order OpenCL queue, which the caller owns.
/// Made by `cuda::queue` or `opencl::queue`.
struct Queue {
  Backend backend;
  void* handle;
};

/// A range of device memory, which the caller owns. Made by `cuda::span` or `opencl::span`.
struct DeviceSpan {
  Backend backend;
  void* handle;  ///< A device pointer or a `cl_mem`.
  std::uint64_t offset;
  std::uint64_t size;

  /// The `bytes` bytes from `start` on. Throws `InvalidArgument` unless they lie within this span.
  [[nodiscard]] DeviceSpan subspan(std::uint64_t start, std::uint64_t bytes) const {
    if (start > size || bytes > size - start) {
      throw InvalidArgument(std::to_string(bytes) + " bytes at offset " + std::to_string(start) +
                            " do not fit a device span of " + std::to_string(size) + " bytes");
    }
    return {backend, handle, offset + start, bytes};
  }

  /// Everything from `start` on.
  [[nodiscard]] DeviceSpan subspan(std::uint64_t start) const {
    return subspan(start, start < size ? size - start : 0);
  }
};

namespace detail {

template <class Array>
std::uint64_t bytes_in(const Array& array) {
  using Value = std::remove_pointer_t<decltype(std::data(array))>;
  static_assert(std::is_trivially_copyable_v<Value>, "only plain values can be transferred");
  return std::size(array) * sizeof(Value);
}

}  // namespace detail

}  // namespace linerate
