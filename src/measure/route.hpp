#pragma once

#include <cstddef>

#include "measure/bench.hpp"

namespace linerate::measure {

enum class Direction : bool { to_device, to_host };

/// The data of one track that moves bytes between host and device: it hands out the ends of each
/// transfer, and afterwards checks that they all arrived.
class Route {
 public:
  struct Ends {
    DeviceSpan device;
    std::byte* host;             ///< Unless the route is for kernels.
    DeviceSpan host_for_kernel;  ///< If it is.
  };

  Route(Bench& bench, std::size_t track, Rotation rotation, Direction direction, bool for_kernels);

  [[nodiscard]] Direction direction() const { return direction_; }

  Ends next();
  /// Fills the source with fresh data and poisons the destination.
  void prepare();
  /// The same, for one window.
  void rearm();
  /// Checks every window handed out since then. Throws `WrongData`.
  void verify();

 private:
  void refill(std::uint64_t bytes);
  void bind_host_end();

  Bench* bench_;
  const ArenaPair* arenas_;
  Rotation rotation_;
  Direction direction_;
  bool for_kernels_;
  Contents pattern_;
  Ends whole_{};
};

}  // namespace linerate::measure
