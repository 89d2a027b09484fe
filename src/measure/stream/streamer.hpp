#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <linerate/stage.hpp>

#include "measure/bench.hpp"
#include "measure/stream/shape.hpp"

namespace linerate::measure {

/// Enqueues the kernel for the chunk at `offset`. Queues that may run at once differ in `lane`.
using ChunkWork = std::function<void(device::Queue& queue, std::size_t lane, DeviceSpan chunk,
                                     std::uint64_t offset, std::uint64_t pass)>;

struct StreamReport {
  Seconds first_pass{};
  Seconds later_passes{};
  CacheStatistics moved;
  std::vector<Activity> timeline;  ///< Only with `Timer::device`.
};

/// One way to stream. It keeps its memory from one run to the next, but none of the data.
class Streamer : Immovable {
 public:
  virtual ~Streamer() = default;
  virtual StreamReport run(std::span<std::byte> data, std::uint64_t passes,
                           const ChunkWork& work) = 0;
};

/// By hand: this thread copies each chunk into the next slot, which has a pinned buffer, a device
/// buffer and a queue. With one slot nothing overlaps. Pinned data is not copied first.
std::unique_ptr<Streamer> stream_through_slots(Bench& bench, const StreamShape& shape, Timer timer,
                                               std::size_t slots);

/// Through `Pipeline`.
std::unique_ptr<Streamer> stream_through_library(Bench& bench, const StreamShape& shape,
                                                 Timer timer, bool always_copy);

}  // namespace linerate::measure
