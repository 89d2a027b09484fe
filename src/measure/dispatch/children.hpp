#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "device/device.hpp"

namespace linerate::measure {

/// The counts that children and their parents keep on the device.
class Children {
 public:
  static constexpr unsigned threads = 64;  ///< Of each child, as in kernels/dispatch/child.cl.

  /// `queue` should not be the children's own: a read there would wait for any that are late.
  Children(device::Queue& queue, std::uint64_t parents);

  [[nodiscard]] DeviceSpan counts() const { return counts_->span(); }

  /// How many have run since the last call, during which each parent dispatched `each`. Throws
  /// `WrongData` unless every one of those either ran once or was refused.
  std::uint64_t take_runs(std::uint64_t each);

 private:
  struct Count {
    std::uint32_t runs = 0;
    std::uint32_t refusals = 0;
  };

  device::Queue& queue_;
  std::unique_ptr<device::Buffer> counts_;
  std::vector<Count> before_;
};

}  // namespace linerate::measure
