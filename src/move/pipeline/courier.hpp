#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "host/immovable.hpp"

namespace linerate::move {

/// A thread that runs one errand at a time. It starts with the first, and is kept, since a new
/// thread's first call to a driver takes as long as several megabytes.
class Courier : Immovable {
 public:
  explicit Courier(const char* name) : name_(name) {}
  ~Courier();

  /// `errand` must not throw. The previous one must have been awaited.
  void send(std::function<void()> errand);
  /// Returns at once if there is no errand.
  void await() { await_state(false); }

 private:
  void serve();
  void set_state(bool busy);
  void await_state(bool busy);

  const char* name_;
  std::function<void()> errand_;  // An empty one ends the thread.
  std::atomic<bool> busy_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread thread_;
};

}  // namespace linerate::move
