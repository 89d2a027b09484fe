#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "device/device.hpp"
#include "host/threads.hpp"
#include "move/pipeline/residency.hpp"
#include "move/worker_pool.hpp"

namespace linerate::move {

/// Waits by polling, and sleeps between polls once the wait is long. A driver's own wait would spin
/// throughout a kernel, and a condition variable costs the waker as much as a small chunk.
template <class Ready>
void doze_until(const Ready& ready) {
  constexpr int share_overslept = 16;
  constexpr Clock::duration longest_sleep = std::chrono::milliseconds(2);
  for (const auto start = Clock::now(); !ready();) {
    if (const Clock::duration waited = Clock::now() - start; waited < spin_time) {
      host::relax();
    } else {
      std::this_thread::sleep_for(std::min(waited / share_overslept, longest_sleep));
    }
  }
}

/// How far one thread has come with a pass on its queue, for the others to follow. It also keeps
/// that thread from running far ahead of the device.
class Progress : Immovable {
 public:
  // For the thread itself.

  /// All work up to `step` is enqueued, and `event` follows it. `then` is called once that has
  /// ended well.
  void reach(Step step, std::shared_ptr<device::Event> event, std::function<void()> then = {});
  /// No further step will be reached.
  void end() { ended_ = true; }
  /// Waits for all that was reached.
  void settle();

  // For the others. Both are false if the work ended before `step`.

  /// Makes `queue` wait for the step, once that is enqueued.
  bool hold(device::Queue& queue, Step step);
  /// Waits until the step has ended. Throws if it ended badly.
  bool await(Step step);

 private:
  struct Milestone {
    Step step;
    std::shared_ptr<device::Event> event;
    std::function<void()> then;
  };

  bool await_enqueued(Step step);
  std::shared_ptr<device::Event> event_after(Step step);
  void retire_oldest();

  std::atomic<Step> steps_reached_ = 0;
  std::atomic<bool> ended_ = false;
  std::mutex mutex_;  // Only the thread itself changes the milestones, so it reads them without.
  std::deque<Milestone> milestones_;
};

}  // namespace linerate::move
