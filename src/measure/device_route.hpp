#pragma once

#include "measure/bench.hpp"

namespace linerate::measure {

/// The data of a track that works within the device: it hands out the ends of each step, and
/// afterwards checks what arrived.
class DeviceRoute {
 public:
  struct Ends {
    DeviceSpan destination;
    DeviceSpan source;
  };

  /// With `source` in one arena, the steps must leave `result` in the windows of the other.
  /// `rotation` is what `Bench::reserve_on_device` gave.
  DeviceRoute(Bench& bench, Rotation rotation, Contents source, Contents result);

  /// A track that runs `step` on the next ends. It refers to this route.
  Track track(device::Queue& queue, std::function<void(const Ends&)> step);

 private:
  void poison(std::uint64_t bytes);

  Bench* bench_;
  Rotation rotation_;
  Ends arenas_;
  Contents source_;
  Contents result_;
};

}  // namespace linerate::measure
