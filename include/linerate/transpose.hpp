#pragma once

#include <cstdint>

#include <linerate/views.hpp>

namespace linerate {

/// One or more matrices of `rows` x `cols` elements, stored row by row, and how their transposes of
/// `cols` x `rows` are stored. `{rows, cols, sizeof(float)}` is one matrix without gaps.
struct TransposeShape {
  std::uint64_t rows = 0;
  std::uint64_t cols = 0;
  std::uint64_t element_bytes = 0;  ///< 1, 2, 4, 8 or 16.
  std::uint64_t batch = 1;

  /// From the start of one row to the next, as `cudaMallocPitch` gives it. Zero means no gap.
  std::uint64_t source_pitch_bytes = 0;
  std::uint64_t destination_pitch_bytes = 0;

  /// From the start of one matrix to the next, which must lie past its end. Zero means that the
  /// next starts where one more row would.
  std::uint64_t source_stride_bytes = 0;
  std::uint64_t destination_stride_bytes = 0;
};

/// Enqueues a bit-exact transpose of each matrix in `source` into `destination`, in order with the
/// other work on `queue`. It does not wait, writes nothing into gaps, and can be captured in a
/// graph.
///
/// Addresses, pitches and strides must be multiples of the element size, and the two sides must not
/// overlap, gaps included. Throws `InvalidArgument` before anything is written.
///
/// The first use of a kernel in a context loads it, which on OpenCL means compiling it. OpenCL
/// kernels then retain the context until `release`.
void transpose(Queue queue, DeviceSpan destination, DeviceSpan source, const TransposeShape& shape);

}  // namespace linerate
