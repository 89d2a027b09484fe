#include "measure/bench.hpp"

#include <algorithm>

#include <linerate/transfer.hpp>

#include "device/backends.hpp"
#include "device/inspect.hpp"
#include "device/quietly.hpp"
#include "host/allowance.hpp"

namespace linerate::measure {
namespace {

constexpr std::uint64_t cache_if_unknown = 64 * MiB;
// OpenCL drivers often report an inner cache, so the largest of any GPU is assumed.
constexpr std::uint64_t hidden_gpu_cache = 256 * MiB;

std::unique_ptr<device::Device> open_nearby(const device::Info& info, const Topology& topology) {
  topology.move_thread_to(info.numa_node);
  return device::open(info);
}

std::uint64_t host_cache(const Topology& topology) {
  const std::uint64_t bytes = topology.last_level_cache_bytes();
  return bytes != 0 ? bytes : cache_if_unknown;
}

std::uint64_t device_cache(const device::Info& info, const Topology& topology) {
  if (info.is_cpu()) {
    return host_cache(topology);
  }
  return std::max(info.cache_bytes, info.backend == Backend::opencl ? hidden_gpu_cache : 0);
}

// An arena that is larger than a row needs is kept only while memory is plentiful.
bool is_scarce(const Budget& room, std::uint64_t arena_bytes) {
  constexpr std::uint64_t plenty = 16;
  return std::min(room.host_bytes, room.device_bytes) / plenty < arena_bytes;
}

// OpenCL does not tell how much of a device is free, and nothing tells how much can be pinned. So
// this calls `allocate` with ever fewer windows, and gives the number that it got.
template <class Allocate>
std::uint64_t windows_granted(Bench& bench, std::uint64_t windows, const Allocate& allocate) {
  for (;; windows = divide_up(windows, 4)) {
    try {
      allocate(windows);
      return windows;
    } catch (const OutOfMemory&) {
      bench.free_arenas();
      if (windows == 1) {
        throw;
      }
    }
  }
}

}  // namespace

Bench::Bench(const device::Info& info, const Topology& topology, StopRule rule, Recording recording)
    : topology_(topology),
      rule_(rule),
      recording_(recording),
      device_(open_nearby(info, topology)),
      info_(device::inspect(*device_, info)),
      device_cache_bytes_(device_cache(info, topology)),
      cache_bytes_(std::max(host_cache(topology), info.is_cpu() ? 0 : info.cache_bytes)) {
  if (info.is_cpu()) {  // A driver tells of one cache, and there may be many.
    info_.cache_bytes = device_cache_bytes_;
  }
}

Bench::~Bench() {
  for (const auto& [key, queue] : queues_) {
    quietly([&owned = *queue] {  // The rows have reported the device.
      owned.finish();
      release(owned.view());
    });
  }
}

device::Queue& Bench::queue(std::size_t track, Timer timer) {
  const auto key = std::pair(track, timer);
  if (!queues_.contains(key)) {
    queues_[key] = device_->create_queue(device::Timestamps{timer == Timer::device});
  }
  return *queues_[key];
}

std::uint64_t Bench::host_arena_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& pair : arenas_) {
    bytes += pair->bytes();
  }
  return bytes;
}

Budget Bench::budget() const {
  const std::uint64_t in_pairs = host_arena_bytes();
  std::uint64_t on_device = in_pairs;
  for (const auto& arena : device_arenas_) {
    on_device += arena->span().size;
  }
  const auto free = device_->free_memory();
  const bool shared = info_.can(device::Ability::shares_host_memory);
  return {.host_bytes = host::available_memory() + in_pairs + (shared ? on_device : 0),
          .device_bytes = free ? *free + on_device : info_.memory_bytes};
}

void Bench::free_arenas() {
  arenas_.clear();
  device_arenas_.clear();
}

Budget Bench::vacate() {
  free_arenas();
  return budget();
}

void Bench::make_room_for(std::uint64_t count, std::uint64_t bytes) {
  windows_that_fit(1, {.window_bytes = bytes, .tracks = count, .device_alone = true}, vacate(),
                   info_);
}

std::vector<std::unique_ptr<device::Buffer>> Bench::allocate_instead(std::uint64_t count,
                                                                     std::uint64_t bytes) {
  make_room_for(count, bytes);
  std::vector<std::unique_ptr<device::Buffer>> buffers(count);
  std::ranges::generate(buffers, [&] { return device_->allocate(bytes); });
  return buffers;
}

Rotation Bench::reserve(const HostPlacement& placement, const Demand& demand) {
  const std::vector<Need> needs(demand.tracks, {placement, demand.window_bytes});
  return {demand.window_bytes,
          reserve(needs, windows_to_defeat(cache_bytes_, demand), demand.mirrored)};
}

std::uint64_t Bench::reserve(std::span<const Need> needs, std::uint64_t wanted, bool mirrored) {
  const Budget room = budget();
  Demand mean{.tracks = needs.size(), .mirrored = mirrored};
  for (const Need& need : needs) {
    mean.window_bytes += divide_up(Rotation::stride_for(need.window_bytes), needs.size());
  }
  const std::uint64_t largest = std::ranges::max(needs, {}, &Need::window_bytes).window_bytes;
  const std::uint64_t windows = windows_that_fit(windows_that_fit(wanted, mean, room, info_),
                                                 {.window_bytes = largest}, room, info_);
  device_arenas_.clear();
  return windows_granted(*this, windows, [&](std::uint64_t count) { provide(needs, count, room); });
}

void Bench::provide(std::span<const Need> needs, std::uint64_t windows, const Budget& room) {
  const auto bytes_for = [&](std::size_t track) {
    return Rotation(needs[track].window_bytes, windows).arena_bytes();
  };
  const auto is_worth_keeping = [&](std::size_t track) {
    const ArenaPair& pair = *arenas_[track];
    const bool scarce = is_scarce(room, pair.bytes());
    if (track >= needs.size()) {
      return !scarce && pair.placement == needs.back().placement;
    }
    return pair.placement == needs[track].placement &&
           (scarce ? pair.bytes() == bytes_for(track) : pair.bytes() >= bytes_for(track));
  };

  std::size_t kept = 0;
  while (kept < arenas_.size() && is_worth_keeping(kept)) {
    ++kept;
  }
  arenas_.resize(kept);
  for (std::size_t track = kept; track < needs.size(); ++track) {
    arenas_.push_back(
        std::make_unique<ArenaPair>(*device_, topology_, needs[track].placement, bytes_for(track)));
  }
}

Rotation Bench::reserve_on_device(std::uint64_t window_bytes) {
  const Demand demand{.window_bytes = window_bytes, .tracks = 2, .device_alone = true};
  const Budget room = budget();
  const std::uint64_t wanted = windows_to_defeat(device_cache_bytes_, demand);
  const std::uint64_t fitting = windows_that_fit(wanted, demand, room, info_);

  arenas_.clear();
  return {window_bytes, windows_granted(*this, fitting, [&](std::uint64_t windows) {
            const std::uint64_t needed = Rotation(window_bytes, windows).arena_bytes();
            std::erase_if(device_arenas_, [&](const auto& arena) {
              const std::uint64_t bytes = arena->span().size;
              return bytes < needed || (bytes > needed && is_scarce(room, bytes));
            });
            while (device_arenas_.size() < demand.tracks) {
              device_arenas_.push_back(device_->allocate(needed));
            }
          })};
}

DeviceData& Bench::data() { return data_ ? *data_ : data_.emplace(queue(0, Timer::host)); }

}  // namespace linerate::measure
