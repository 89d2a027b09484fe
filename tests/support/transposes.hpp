#pragma once

#include <cstdint>
#include <functional>
#include <ostream>

#include <linerate/transpose.hpp>

#include "support/devices.hpp"

namespace linerate::test {

/// A transpose whose pitches and strides are spelled out, and where its matrices lie in buffers.
struct Transposal {
  /// Without gaps.
  Transposal(std::uint64_t rows, std::uint64_t cols, std::uint64_t element_bytes,
             std::uint64_t batch = 1);

  /// Adds that many elements after each row and each matrix.
  void add_source_gaps(std::uint64_t row_gap, std::uint64_t matrix_gap);
  void add_destination_gaps(std::uint64_t row_gap, std::uint64_t matrix_gap);

  [[nodiscard]] std::uint64_t source_extent() const;
  [[nodiscard]] std::uint64_t destination_extent() const;

  TransposeShape shape;
  std::uint64_t source_offset = 0;
  std::uint64_t destination_offset = 0;
};

std::ostream& operator<<(std::ostream& stream, const Transposal& transposal);

/// Within a property: any kind of shape, with any gaps and offsets, up to some hundred kilobytes.
Transposal draw_transposal(std::uint64_t element_bytes);

/// The reference, one element at a time.
void transpose_on_host(const Transposal& transposal, Bytes& destination, const Bytes& source);

class TransposesOnEachDevice : public OnEachDevice {
 protected:
  using Run = std::function<void(DeviceSpan destination, DeviceSpan source)>;

  /// Whether `run` gives the reference's result, and leaves gaps, guard bytes and the source alone.
  /// The source ends with its buffer, so that a memory checker sees any read past it.
  [[nodiscard]] testing::AssertionResult is_exact(const Transposal& transposal,
                                                  const Run& run) const;
};

}  // namespace linerate::test
