#pragma once

#include <cstdint>

#include "device/device.hpp"

namespace linerate::kernels::transposing {

using uint = std::uint32_t;
static_assert(sizeof(long) == sizeof(std::int64_t), "as in OpenCL C");
#include "kernels/transpose/layout.cl"

/// A valid, non-empty job.
struct Job {
  Layout layout{};
  long element_bytes = 0;
  /// Where the matrices start, in elements from an address that is aligned to a burst.
  long source_start = 0;
  long destination_start = 0;

  [[nodiscard]] long bytes() const {
    return layout.planes * layout.rows * layout.cols * element_bytes;
  }
};

/// Which kernel does a job, and in what pieces.
struct Plan {
  const device::KernelSet* kernel = nullptr;
  Tiling tiling{};
  long groups = 0;
  unsigned group_size = GROUP_THREADS;
  unsigned local_bytes = 0;
};

Plan plan_for_gpu(const Job& job, const device::Traits& traits);
Plan plan_for_cpu(const Job& job, const device::Traits& traits);

/// For the fields of a `Tiling`. Each is small, or at most the number of groups.
inline uint narrow(long value) { return static_cast<uint>(value); }

/// The least multiple of `unit` that cuts `length` into as few pieces as `longest` would, so that
/// the last piece is not a sliver. `longest` is a multiple of `unit`.
inline long even_piece(long length, long longest, long unit) {
  return round_up(divide_up(length, divide_up(length, longest)), unit);
}

}  // namespace linerate::kernels::transposing
