#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <linerate/pipeline.hpp>

#include "device/backends.hpp"

namespace linerate::kernels {
extern const device::Kernel fold;
}

namespace linerate::test {

/// The work of the tests' stages, on a device and on the host.
struct Fold {
  std::uint64_t weight = 3;  ///< With 0, the target is only written.
  std::uint64_t salt = 1;

  void operator()(Queue queue, DeviceSpan target, DeviceSpan source) const {
    constexpr std::uint64_t each_group = std::uint64_t{64} * 32;
    device::borrow(queue)->launch(kernels::fold,
                                  {.groups = divide_up(target.size, each_group), .group_size = 32},
                                  {target, source, target.size, source.size, weight, salt});
  }

  void operator()(std::span<std::byte> target, std::span<const std::byte> source) const {
    for (std::size_t at = 0, from = 0; at < target.size(); ++at) {
      target[at] = static_cast<std::byte>(std::to_integer<unsigned>(target[at]) * weight +
                                          std::to_integer<unsigned>(source[from]) + salt);
      from = from + 1 < source.size() ? from + 1 : 0;
    }
  }

  /// As a stage: from the last array into the first.
  void operator()(const Chunk& chunk) const {
    (*this)(chunk.queue, chunk.parts.front().buffer, chunk.parts.back().buffer);
  }
};

}  // namespace linerate::test
