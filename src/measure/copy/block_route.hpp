#pragma once

#include <functional>
#include <memory>

#include "device/sides.hpp"
#include "measure/copy/block_layout.hpp"
#include "measure/device_route.hpp"
#include "measure/route.hpp"

namespace linerate::measure {

/// The data of a track that copies blocks between any two kinds of memory, one of them the
/// device's.
class BlockRoute : Immovable {
 public:
  /// Makes the arenas ready. Throws `OutOfMemory`.
  static Rotation reserve(Bench& bench, MemoryKind from, MemoryKind to, std::uint64_t bytes);

  /// `rotation` is what `reserve` gave, or a part of it.
  BlockRoute(Bench& bench, MemoryKind from, MemoryKind to, const BlockLayout& layout,
             const Rotation& rotation);

  /// A track that runs `step` on the next sides. It refers to this route.
  Track track(device::Queue& queue, const std::function<void(const device::Sides&)>& step);

 private:
  MemoryKind host_kind_;
  std::unique_ptr<DeviceRoute> within_device_;
  std::unique_ptr<Route> over_link_;
};

}  // namespace linerate::measure
