#include "kernels/transpose/transpose.hpp"

#include "kernels/aligned_base.hpp"

namespace linerate::kernels {

const device::Kernel& transpose(device::Queue& queue, const device::Traits& traits,
                                DeviceSpan destination, DeviceSpan source,
                                const transposing::Layout& layout, std::uint64_t element_bytes) {
  destination = from_aligned_base(destination);
  source = from_aligned_base(source);
  const auto plan_for =
      traits.kind == device::Kind::cpu ? transposing::plan_for_cpu : transposing::plan_for_gpu;
  const transposing::Plan plan =
      plan_for({.layout = layout,
                .element_bytes = static_cast<long>(element_bytes),
                .source_start = static_cast<long>(source.offset / element_bytes),
                .destination_start = static_cast<long>(destination.offset / element_bytes)},
               traits);
  const device::Kernel& kernel = plan.kernel->of(element_bytes);
  // Overlapping hides the launch, which is up to a fifth of the time of a small matrix.
  queue.launch(kernel,
               {.groups = static_cast<std::uint64_t>(plan.groups),
                .group_size = plan.group_size,
                .local_bytes = plan.local_bytes,
                .overlap = true},
               {destination, source, device::by_value(layout), device::by_value(plan.tiling)});
  return kernel;
}

}  // namespace linerate::kernels
