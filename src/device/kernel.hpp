#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <linerate/views.hpp>

namespace linerate::device {

/// One kernel in both of its forms. The build defines these from the files in src/kernels.
struct Kernel {
  const char* name;
  const char* opencl_source;
  const void* (*cuda_entry)();  ///< Null in a build without CUDA.
  unsigned element_bytes;       ///< What the source sees as `ELEMENT_BYTES`.
  bool launches_kernels;        ///< It needs `Ability::device_enqueue`, and a `DeviceQueue`.
};

/// One kernel for each size of element.
struct KernelSet {
  std::array<Kernel, 5> by_size;

  /// For 1, 2, 4, 8 or 16.
  [[nodiscard]] const Kernel& of(std::uint64_t element_bytes) const {
    return by_size.at(std::countr_zero(element_bytes));
  }
};

/// A span fills two parameters, a pointer and a byte offset, since a `cl_mem` has no arithmetic.
/// Bytes are a struct, passed by value.
using Argument = std::variant<DeviceSpan, std::uint64_t, std::span<const std::byte>>;

template <class Struct>
Argument by_value(const Struct& value) {
  return std::as_bytes(std::span(&value, 1));
}

/// Calls `pass(address, size)` for each of the kernel's parameters.
template <class Pass>
void for_each_parameter(std::span<const Argument> arguments, const Pass& pass) {
  for (const Argument& argument : arguments) {
    if (const auto* span = std::get_if<DeviceSpan>(&argument)) {
      pass(static_cast<const void*>(&span->handle), sizeof(void*));
      pass(&span->offset, sizeof span->offset);
    } else if (const auto* number = std::get_if<std::uint64_t>(&argument)) {
      pass(number, sizeof *number);
    } else {
      const auto bytes = std::get<std::span<const std::byte>>(argument);
      pass(bytes.data(), bytes.size());
    }
  }
}

struct Launch {
  std::uint64_t groups = 1;
  unsigned group_size = 1;
  unsigned group_height = 1;  ///< A group has this many rows of `group_size` threads.
  unsigned local_bytes = 0;   ///< For a kernel declared with `AND_LOCAL_MEMORY`.
  /// The kernel may start before the one ahead of it ends, where the device allows that. It must
  /// use `AWAIT_PREVIOUS_KERNEL`.
  bool overlap = false;

  /// Throws `Unsupported` past CUDA's limit, which also lets kernels number groups in 32 bits.
  [[nodiscard]] unsigned checked_groups() const {
    if (groups > std::numeric_limits<std::int32_t>::max()) {
      throw Unsupported("a launch cannot have " + std::to_string(groups) + " work-groups");
    }
    return static_cast<unsigned>(groups);
  }
};

/// The same launch, a number of times. They do not overlap.
struct Launches {
  const Kernel* kernel = nullptr;
  Launch shape;
  std::vector<Argument> arguments;  ///< A struct among them must outlive the batch.
  std::uint64_t count = 1;
  bool recorded = false;  ///< As a CUDA graph or an OpenCL command buffer, and not one by one.
};

}  // namespace linerate::device
