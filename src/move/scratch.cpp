#include "move/scratch.hpp"

#include <algorithm>

#include <linerate/error.hpp>

#include "device/quietly.hpp"

namespace linerate::move {

ScratchPool::~ScratchPool() {
  for (const Area& area : areas_) {
    quietly([&] { area.unused->wait(); });
  }
}

DeviceSpan Scratch::memory() {
  if (held_.empty()) {
    pool_ = ScratchPool::of(queue_);
    const std::uint64_t queue_id = queue_.id();
    {
      const std::scoped_lock lock(pool_->mutex_);
      auto& areas = pool_->areas_;
      auto found = std::ranges::find(areas, queue_id, &ScratchPool::Area::queue_id);
      if (found == areas.end()) {
        found = std::ranges::find_if(areas, [](const auto& area) { return area.unused->done(); });
      }
      if (found != areas.end()) {
        held_.splice(held_.end(), areas, found);
      }
    }
    if (held_.empty()) {
      held_.push_back({.memory = queue_.device().allocate(largest_piece + table_bytes),
                       .unused = queue_.device().create_event(device::Timestamps::off)});
    }
    held_.front().queue_id = queue_id;
  }
  return held_.front().memory->span();
}

Scratch::~Scratch() {
  if (held_.empty()) {
    return;
  }
  try {
    queue_.record(*held_.front().unused);
  } catch (const Error&) {
    return;  // No one could tell when it is free. Drivers keep freed memory while work uses it.
  }
  const std::scoped_lock lock(pool_->mutex_);
  pool_->areas_.splice(pool_->areas_.end(), held_);
}

}  // namespace linerate::move
