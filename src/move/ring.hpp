#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "device/device.hpp"
#include "move/free_list.hpp"
#include "move/per_context.hpp"

namespace linerate::move {

/// The pinned memory through which all queues of one context stage ordinary memory.
///
/// Slots come back in any order, and no queue ever waits for another's. A queue that is stuck
/// behind a long kernel therefore cannot stall, or deadlock, transfers on other queues.
class Ring : public PerContext<Ring> {
 public:
  static constexpr std::uint64_t capacity = 64 * MiB;

  /// A queue as one thread uses it. Its slots are retired in the order in which their copies end.
  using TenantId = std::pair<std::uint64_t, std::thread::id>;

  struct Slot {
    std::byte* data;
    std::shared_ptr<device::Event> copied;  ///< For the DMA to or from the slot.
    TenantId tenant;
    std::uint64_t bytes;
    Reuse reuse;
  };

  /// Gives the slot back. The device must be done with it.
  struct GiveBack {
    Ring* ring;
    void operator()(Slot* slot) const;
  };
  using Lease = std::unique_ptr<Slot, GiveBack>;

  /// It pins nothing until the first lease.
  Ring() = default;
  ~Ring();

  /// Null if the queue has had its share, the ring is full, or pinning is refused. The share for
  /// early reuse is small enough to stay in a shared cache.
  Lease try_lease(const device::Queue& queue, std::uint64_t bytes, Reuse reuse);
  /// Like `try_lease`, but makes room by waiting for the queue's own retired slots. For early reuse
  /// it waits no longer than a moving link needs, and then settles for late reuse.
  Lease lease(const device::Queue& queue, std::uint64_t bytes, Reuse reuse);
  /// Gives the slot back once its event, which must have been recorded, is done.
  void retire(Lease lease);

  [[nodiscard]] bool is_pinned() {
    const std::scoped_lock lock(mutex_);
    return memory_ != nullptr;
  }

 private:
  struct Tenant {
    std::uint64_t held = 0;
    std::deque<std::unique_ptr<Slot>> retired;  // Oldest first.
  };

  bool await_oldest(const TenantId& id);
  // The rest need the mutex.
  bool pin(const device::Device& device);
  void reclaim(const TenantId& asking);
  void free(const Slot& slot);

  std::mutex mutex_;
  std::unique_ptr<device::HostMemory> memory_;
  Clock::time_point next_attempt_to_pin_;
  FreeList space_{capacity};
  std::map<TenantId, Tenant> tenants_;
};

}  // namespace linerate::move
