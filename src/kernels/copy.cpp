#include "kernels/copy.hpp"

#include <algorithm>

namespace linerate::kernels {

extern const device::Kernel copy_bytes;

void copy(device::Queue& queue, const device::Info& info, DeviceSpan destination, DeviceSpan source,
          bool independent) {
  constexpr unsigned group_size = 256;
  constexpr std::uint64_t word_bytes = 16;

  std::uint64_t groups = divide_up(source.size, word_bytes * group_size);
  // One group for each compute unit fills the link, and leaves room for other kernels.
  // A CPU runs a group's threads one after another, so striding would walk memory out of order.
  if (info.kind != device::Kind::cpu) {
    groups = std::min<std::uint64_t>(groups, info.compute_units);
  }
  queue.launch(copy_bytes, {.groups = groups, .group_size = group_size, .overlap = independent},
               {destination, source, source.size});
}

}  // namespace linerate::kernels
