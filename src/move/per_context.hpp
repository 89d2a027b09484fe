#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "device/device.hpp"

namespace linerate::move {

/// Tells a vendor context from all others that linerate holds something of.
using ContextKey = std::pair<Backend, std::uint64_t>;

inline ContextKey context_of(const device::Queue& queue) {
  return {queue.view().backend, queue.device().context_id()};
}

/// The base of a class of which each vendor context has one, made on first use.
template <class Shared>
class PerContext : Immovable {
 public:
  static std::shared_ptr<Shared> of(const device::Queue& queue) {
    const ContextKey context = context_of(queue);
    const std::scoped_lock lock(registry().mutex);
    std::shared_ptr<Shared>& shared = registry().by_context[context];
    if (!shared) {
      shared = std::make_shared<Shared>();
    }
    return shared;
  }

  /// Destroys the one of the queue's context, once its users are done.
  static void release(const device::Queue& queue) {
    const ContextKey context = context_of(queue);
    std::unique_lock lock(registry().mutex);
    const auto entry = registry().by_context.extract(context);
    lock.unlock();
    // A destructor may wait for the device, so it has to run here and not in another thread's call.
    while (entry && entry.mapped().use_count() > 1) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

 private:
  friend Shared;
  PerContext() = default;

  struct Registry {
    std::mutex mutex;
    std::map<ContextKey, std::shared_ptr<Shared>> by_context;
  };

  // Never destroyed: by the time static destructors run, the driver may have shut down.
  static Registry& registry() {
    static auto* registry = new Registry;
    return *registry;
  }
};

}  // namespace linerate::move
