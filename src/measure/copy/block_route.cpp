#include "measure/copy/block_route.hpp"

#include "measure/requirements.hpp"

namespace linerate::measure {
namespace {

MemoryKind host_kind_of(MemoryKind from, MemoryKind to) {
  return from != MemoryKind::device ? from : to;
}

}  // namespace

Rotation BlockRoute::reserve(Bench& bench, MemoryKind from, MemoryKind to, std::uint64_t bytes) {
  const MemoryKind kind = host_kind_of(from, to);
  if (kind == MemoryKind::device) {
    return bench.reserve_on_device(bytes);
  }
  return bench.reserve(
      placement_of(kind == MemoryKind::pinned ? "pinned" : "pageable", bench.info()),
      {.window_bytes = bytes});
}

BlockRoute::BlockRoute(Bench& bench, MemoryKind from, MemoryKind to, const BlockLayout& layout,
                       const Rotation& rotation)
    : host_kind_(host_kind_of(from, to)) {
  const Pattern pattern = fresh_pattern();
  if (host_kind_ == MemoryKind::device) {
    within_device_ =
        std::make_unique<DeviceRoute>(bench, rotation, pattern, layout.result(pattern, rotation));
  } else {
    over_link_ = std::make_unique<Route>(
        bench, 0, rotation, to == MemoryKind::device ? Direction::to_device : Direction::to_host,
        false, pattern, layout.result(pattern, rotation));
  }
}

Track BlockRoute::track(device::Queue& queue,
                        const std::function<void(const device::Sides&)>& step) {
  if (within_device_) {
    return within_device_->track(
        queue, [step](const DeviceRoute::Ends& ends) { step({ends.destination, ends.source}); });
  }
  return over_link_->track(queue, [this, step](const Route::Ends& ends) {
    const BlockSide host = host_kind_ == MemoryKind::pinned ? pinned(ends.host, ends.device.size)
                                                            : pageable(ends.host, ends.device.size);
    step(over_link_->direction() == Direction::to_device ? device::Sides{ends.device, host}
                                                         : device::Sides{host, ends.device});
  });
}

}  // namespace linerate::measure
