#include "support/transposes.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>

#include "support/property.hpp"

namespace linerate::test {

Transposal::Transposal(std::uint64_t rows, std::uint64_t cols, std::uint64_t element_bytes,
                       std::uint64_t batch)
    : shape{rows, cols, element_bytes, batch} {
  add_source_gaps(0, 0);
  add_destination_gaps(0, 0);
}

void Transposal::add_source_gaps(std::uint64_t row_gap, std::uint64_t matrix_gap) {
  shape.source_pitch_bytes = (shape.cols + row_gap) * shape.element_bytes;
  shape.source_stride_bytes =
      shape.rows * shape.source_pitch_bytes + matrix_gap * shape.element_bytes;
}

void Transposal::add_destination_gaps(std::uint64_t row_gap, std::uint64_t matrix_gap) {
  shape.destination_pitch_bytes = (shape.rows + row_gap) * shape.element_bytes;
  shape.destination_stride_bytes =
      shape.cols * shape.destination_pitch_bytes + matrix_gap * shape.element_bytes;
}

std::uint64_t Transposal::source_extent() const {
  return (shape.batch - 1) * shape.source_stride_bytes +
         (shape.rows - 1) * shape.source_pitch_bytes + shape.cols * shape.element_bytes;
}

std::uint64_t Transposal::destination_extent() const {
  return (shape.batch - 1) * shape.destination_stride_bytes +
         (shape.cols - 1) * shape.destination_pitch_bytes + shape.rows * shape.element_bytes;
}

std::ostream& operator<<(std::ostream& stream, const Transposal& transposal) {
  const TransposeShape& shape = transposal.shape;
  return stream << fmt::format(
             "{} of {} x {} x {} B; offset, pitch and stride from {}, {}, {} to {}, {}, {}",
             shape.batch, shape.rows, shape.cols, shape.element_bytes, transposal.source_offset,
             shape.source_pitch_bytes, shape.source_stride_bytes, transposal.destination_offset,
             shape.destination_pitch_bytes, shape.destination_stride_bytes);
}

Transposal draw_transposal(std::uint64_t element_bytes) {
  struct Family {
    std::uint64_t rows;
    std::uint64_t cols;
    std::uint64_t batch;
  };
  const std::uint64_t few = draw(1, 3);
  const std::uint64_t large = element_bytes <= 2 ? 250 : 120;
  const std::uint64_t thin = draw_size(7);
  const std::uint64_t lengthy = draw(1, std::min<std::uint64_t>(50'000 / thin, 5000));
  const std::array families{Family{draw(large, large + 140), draw(100, large + 20), draw(1, 2)},
                            Family{thin, lengthy, few}, Family{lengthy, thin, few},
                            Family{draw_size(5), draw_size(4), draw_size(8)},
                            Family{draw_size(8), draw_size(7), few}};
  const Family drawn = families.at(draw(0, families.size() - 1));

  const auto often_zero = [](unsigned bits) { return draw(0, 1) == 0 ? 0 : draw_size(bits); };
  Transposal transposal(drawn.rows, drawn.cols, element_bytes, drawn.batch);
  if (draw(0, 1) == 0) {
    transposal.add_source_gaps(often_zero(7), often_zero(6));
  }
  if (draw(0, 1) == 0) {
    transposal.add_destination_gaps(often_zero(7), often_zero(6));
  }
  transposal.source_offset = often_zero(6) * element_bytes;
  transposal.destination_offset = often_zero(6) * element_bytes;
  return transposal;
}

void transpose_on_host(const Transposal& transposal, Bytes& destination, const Bytes& source) {
  const TransposeShape& shape = transposal.shape;
  for (std::uint64_t matrix = 0; matrix < shape.batch; ++matrix) {
    std::byte* to =
        &destination[transposal.destination_offset] + matrix * shape.destination_stride_bytes;
    const std::byte* from = &source[transposal.source_offset] + matrix * shape.source_stride_bytes;
    for (std::uint64_t row = 0; row < shape.rows; ++row) {
      for (std::uint64_t col = 0; col < shape.cols; ++col) {
        std::memcpy(to + col * shape.destination_pitch_bytes + row * shape.element_bytes,
                    from + row * shape.source_pitch_bytes + col * shape.element_bytes,
                    shape.element_bytes);
      }
    }
  }
}

testing::AssertionResult TransposesOnEachDevice::is_exact(const Transposal& transposal,
                                                          const Run& run) const {
  constexpr std::uint64_t guard_bytes = 300;
  const Bytes input = random_bytes(transposal.source_offset + transposal.source_extent(), 1);
  Bytes expected = random_bytes(
      transposal.destination_offset + transposal.destination_extent() + guard_bytes, 2);
  transpose_on_host(transposal, expected, input);
  // An element that is left out must not be right by chance.
  Bytes inverted = input;
  std::ranges::transform(input, inverted.begin(), [](std::byte byte) { return ~byte; });
  Bytes poison = expected;
  transpose_on_host(transposal, poison, inverted);

  const auto source = buffer_with(input);
  const auto destination = buffer_with(poison);
  run(destination->span().subspan(transposal.destination_offset, transposal.destination_extent()),
      source->span().subspan(transposal.source_offset));
  if (!same(contents_of(source->span()), input)) {
    return testing::AssertionFailure() << "the source changed for " << transposal;
  }
  return same(contents_of(destination->span()), expected) << " for " << transposal;
}

}  // namespace linerate::test
