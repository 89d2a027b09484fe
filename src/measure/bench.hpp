#pragma once

#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "device/device.hpp"
#include "device/info.hpp"
#include "measure/arena.hpp"
#include "measure/budget.hpp"
#include "measure/device_data.hpp"
#include "measure/pattern.hpp"
#include "measure/rotation.hpp"
#include "measure/sampling.hpp"
#include "measure/timing.hpp"
#include "measure/topology.hpp"

namespace linerate::measure {

/// What one track needs on both sides of the link.
struct Need {
  HostPlacement placement;
  std::uint64_t window_bytes = 0;
};

/// An open device, with the queues and memory that its rows share. Pinning a gigabyte takes ten
/// times as long as measuring with it, so arenas are kept from one row to the next.
class Bench : Immovable {
 public:
  /// Also moves the calling thread to the device's NUMA node.
  Bench(const device::Info& info, const Topology& topology, StopRule rule,
        Recording recording = {});
  ~Bench();

  [[nodiscard]] const device::Info& info() const { return info_; }
  [[nodiscard]] const StopRule& stop_rule() const { return rule_; }
  [[nodiscard]] Recording recording() const { return recording_; }
  [[nodiscard]] const device::Device& device() const { return *device_; }

  /// The queue of a track, fit for that timer.
  device::Queue& queue(std::size_t track, Timer timer);

  /// Makes `arenas` ready for each track of `demand`, and gives the rotation that they have room
  /// for. Throws `OutOfMemory`.
  Rotation reserve(const HostPlacement& placement, const Demand& demand);
  /// The same for tracks that differ. Gives how many of the `wanted` windows each has.
  std::uint64_t reserve(std::span<const Need> needs, std::uint64_t wanted, bool mirrored = false);
  [[nodiscard]] const ArenaPair& arenas(std::size_t track) const { return *arenas_.at(track); }
  /// Whether a working set of that size could stay in the host's or the device's cache.
  [[nodiscard]] bool fits_in_cache(std::uint64_t bytes) const { return bytes <= cache_bytes_; }
  [[nodiscard]] std::uint64_t cache_bytes() const { return cache_bytes_; }

  /// The same for work within the device, from `device_arena(1)` to `device_arena(0)`.
  Rotation reserve_on_device(std::uint64_t window_bytes);
  [[nodiscard]] DeviceSpan device_arena(std::size_t index) const {
    return device_arenas_.at(index)->span();
  }
  [[nodiscard]] bool fits_in_device_cache(std::uint64_t bytes) const {
    return bytes <= device_cache_bytes_;
  }
  [[nodiscard]] std::uint64_t device_cache_bytes() const { return device_cache_bytes_; }

  /// Frees all arenas, for a row that brings its own memory, and gives what is then free.
  Budget vacate();
  /// The same, without a question to the driver.
  void free_arenas();
  /// Frees all arenas, and throws `OutOfMemory` unless that many buffers then fit the device.
  void make_room_for(std::uint64_t count, std::uint64_t bytes);
  /// The same, and then allocates them.
  std::vector<std::unique_ptr<device::Buffer>> allocate_instead(std::uint64_t count,
                                                                std::uint64_t bytes);
  [[nodiscard]] std::uint64_t host_arena_bytes() const;

  DeviceData& data();

 private:
  /// What is free, counting the arenas that could be given up.
  [[nodiscard]] Budget budget() const;
  void provide(std::span<const Need> needs, std::uint64_t windows, const Budget& room);

  const Topology& topology_;
  StopRule rule_;
  Recording recording_;
  std::unique_ptr<device::Device> device_;
  device::Info info_;
  std::uint64_t device_cache_bytes_;
  std::uint64_t cache_bytes_;  // The larger of the host's and the device's.
  std::map<std::pair<std::size_t, Timer>, std::unique_ptr<device::Queue>> queues_;
  std::optional<DeviceData> data_;
  std::vector<std::unique_ptr<ArenaPair>> arenas_;
  std::vector<std::unique_ptr<device::Buffer>> device_arenas_;  // Never beside `arenas_`.
};

}  // namespace linerate::measure
