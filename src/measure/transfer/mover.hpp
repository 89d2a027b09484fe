#pragma once

#include <string>
#include <vector>

#include "kernels/copy.hpp"
#include "measure/route.hpp"

namespace linerate::measure {

/// What a case of `linerate transfer` asks for.
struct Transfer {
  explicit Transfer(const Case& asked);

  [[nodiscard]] bool pageable() const { return memory == "pageable"; }
  /// One kernel moves both directions, in the steps of the first track.
  [[nodiscard]] bool is_exchange() const { return method == "kernel" && directions.size() > 1; }
  [[nodiscard]] Timer timer() const;
  /// Throws `Unsupported` if the device cannot do it.
  void require_of(const device::Info& info) const;

  std::string method;
  std::string memory;
  std::uint64_t bytes;
  Seconds idle;
  std::vector<Direction> directions;
};

/// One direction of a transfer, by its method.
class Mover {
 public:
  Mover(const Transfer& transfer, Bench& bench, std::size_t track, const Rotation& rotation,
        const Pattern& pattern);

  /// It refers to this mover.
  Track track();
  void exchange_with(Mover& other);

  std::vector<double> map_seconds;
  std::vector<double> unmap_seconds;

 private:
  [[nodiscard]] bool upward() const { return route_.direction() == Direction::to_device; }
  [[nodiscard]] kernels::Copy copy_of(const Route::Ends& ends) const;

  void by_driver(const Route::Ends& ends);
  void by_kernel(const Route::Ends& ends);
  void by_mapping(const Route::Ends& ends);
  void by_library(const Route::Ends& ends);

  Route route_;
  device::Queue& queue_;
  const Transfer& transfer_;
};

}  // namespace linerate::measure
