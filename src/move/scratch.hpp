#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "device/device.hpp"
#include "move/per_context.hpp"
#include "move/staging.hpp"

namespace linerate::move {

/// The idle scratch memory of one context. It has as many areas as queues have been busy at once.
class ScratchPool : public PerContext<ScratchPool> {
 public:
  ScratchPool() = default;
  ~ScratchPool();

 private:
  friend class Scratch;

  struct Area {
    std::unique_ptr<device::Buffer> memory;
    std::unique_ptr<device::Event> unused;  // Follows the last work that used it...
    std::uint64_t queue_id;                 // ...on this queue.
  };

  std::mutex mutex_;
  std::list<Area> areas_;
};

/// Device memory for the work that one call enqueues. The queue runs in order, so each command can
/// reuse what the one before it has used. Nothing is taken from the pool until it is asked for.
class Scratch : Immovable {
 public:
  static constexpr std::uint64_t table_bytes = 2 * MiB;

  explicit Scratch(device::Queue& queue) : queue_(queue) {}
  ~Scratch();

  DeviceSpan for_table() { return memory().subspan(largest_piece, table_bytes); }
  DeviceSpan for_piece() { return memory().subspan(0, largest_piece); }

 private:
  DeviceSpan memory();

  device::Queue& queue_;
  std::shared_ptr<ScratchPool> pool_;
  std::list<ScratchPool::Area> held_;  // At most one. Splicing it back cannot fail.
};

}  // namespace linerate::move
