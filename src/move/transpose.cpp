// Checks a transpose, and describes it to the kernels.

#include "kernels/transpose/transpose.hpp"

#include <bit>
#include <string_view>

#include <fmt/core.h>
#include <linerate/error.hpp>
#include <linerate/transpose.hpp>

#include "move/entry.hpp"

namespace linerate {
namespace {

constexpr std::uint64_t largest_element = 16;
// Above any memory, and low enough that the kernels can step past an edge in signed arithmetic.
constexpr std::uint64_t largest_extent = GiB * MiB;

// The matrices on one side of a transpose, in bytes.
class Side {
 public:
  Side(std::string_view role, const TransposeShape& shape, std::uint64_t rows, std::uint64_t cols,
       std::uint64_t pitch, std::uint64_t stride)
      : role_(role), element_bytes_(shape.element_bytes) {
    const std::uint64_t row_bytes = extent_of(cols, element_bytes_, element_bytes_);
    pitch = checked_step("pitch", pitch != 0 ? pitch : row_bytes, "a row", row_bytes);
    const std::uint64_t matrix_bytes = extent_of(rows, pitch, row_bytes);
    // A step that is never taken should not rule out a kernel for data without gaps.
    pitch_ = rows > 1 ? pitch : row_bytes;
    stride_ = matrix_bytes;
    if (shape.batch > 1) {
      stride_ =
          checked_step("stride", stride != 0 ? stride : rows * pitch, "a matrix", matrix_bytes);
    }
    extent_ = extent_of(shape.batch, stride_, matrix_bytes);
  }

  [[nodiscard]] long pitch() const { return elements(pitch_); }
  [[nodiscard]] long stride() const { return elements(stride_); }
  [[nodiscard]] long extent() const { return elements(extent_); }

  [[nodiscard]] DeviceSpan part_of(DeviceSpan span, Queue queue) const {
    // A cl_mem has no address, and counts as aligned.
    const auto base =
        span.backend == Backend::cuda ? reinterpret_cast<std::uintptr_t>(span.handle) : 0;
    if ((base + span.offset) % element_bytes_ != 0) {
      throw InvalidArgument(
          fmt::format("the {} is not aligned to its elements of {} bytes", role_, element_bytes_));
    }
    return move::checked_part(queue, span, extent_, role_);
  }

 private:
  [[nodiscard]] long elements(std::uint64_t bytes) const {
    return static_cast<long>(bytes / element_bytes_);
  }

  // From the start of the first of `count` things to the end of the last.
  [[nodiscard]] std::uint64_t extent_of(std::uint64_t count, std::uint64_t step,
                                        std::uint64_t bytes) const {
    if (step > largest_extent || count - 1 > (largest_extent - bytes) / step) {
      throw InvalidArgument(fmt::format("the size of the {} overflows: the limit is {}", role_,
                                        format_size(largest_extent)));
    }
    return (count - 1) * step + bytes;
  }

  [[nodiscard]] std::uint64_t checked_step(std::string_view name, std::uint64_t step,
                                           std::string_view what, std::uint64_t least) const {
    if (step < least) {
      throw InvalidArgument(fmt::format("the {} {} of {} bytes is too small for {} of {} bytes",
                                        role_, name, step, what, least));
    }
    if (step % element_bytes_ != 0) {
      throw InvalidArgument(
          fmt::format("the {} {} of {} bytes is not a multiple of the element size, {}", role_,
                      name, step, element_bytes_));
    }
    return step;
  }

  std::string_view role_;
  std::uint64_t element_bytes_;
  std::uint64_t pitch_ = 0;
  std::uint64_t stride_ = 0;
  std::uint64_t extent_ = 0;
};

}  // namespace

void transpose(Queue queue, DeviceSpan destination, DeviceSpan source,
               const TransposeShape& shape) {
  if (!std::has_single_bit(shape.element_bytes) || shape.element_bytes > largest_element) {
    throw InvalidArgument(
        fmt::format("an element has 1, 2, 4, 8 or 16 bytes, not {}", shape.element_bytes));
  }
  if (shape.rows == 0 || shape.cols == 0 || shape.batch == 0) {
    return;
  }
  const Side from("source", shape, shape.rows, shape.cols, shape.source_pitch_bytes,
                  shape.source_stride_bytes);
  const Side to("destination", shape, shape.cols, shape.rows, shape.destination_pitch_bytes,
                shape.destination_stride_bytes);
  source = from.part_of(source, queue);
  destination = to.part_of(destination, queue);

  const auto borrowed = move::enter(queue, move::Capture::allowed);
  const device::Device& device = borrowed->device();
  if (move::overlap(device.locate_for_kernel(source, device::Access::read), source.size,
                    device.locate_for_kernel(destination, device::Access::overwrite),
                    destination.size)) {
    throw InvalidArgument("the source and the destination overlap; transpose is not in place");
  }
  kernels::transpose(*borrowed, device.traits(), destination, source,
                     {.rows = static_cast<long>(shape.rows),
                      .cols = static_cast<long>(shape.cols),
                      .planes = static_cast<long>(shape.batch),
                      .source_pitch = from.pitch(),
                      .source_stride = from.stride(),
                      .source_extent = from.extent(),
                      .destination_pitch = to.pitch(),
                      .destination_stride = to.stride()},
                     shape.element_bytes);
}

}  // namespace linerate
