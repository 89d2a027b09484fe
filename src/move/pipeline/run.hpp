#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <linerate/pipeline.hpp>

#include "move/per_context.hpp"
#include "move/pipeline/cache.hpp"

namespace linerate::move {

struct EnqueuedStage {
  Stage function;
  std::vector<std::size_t> uses;                    ///< Its arrays, among those of the pass.
  std::optional<std::promise<StageTimes>> promise;  ///< Until it is kept.
};

struct Pass {
  std::vector<Use> uses;
  std::vector<EnqueuedStage> stages;
  std::function<void()> then;
};

/// What a pipeline keeps for one of its queues. Kernels run on that queue, and transfers on two
/// more.
struct Station {
  Queue kernels;
  ContextKey context;
  std::unique_ptr<device::Queue> uploads;
  std::unique_ptr<device::Queue> downloads;
  Cache cache;
};

/// The first reason for which a run has to stop. Any thread may give one.
class Halt {
 public:
  [[nodiscard]] bool raised() const { return raised_; }

  void raise(const std::exception_ptr& reason) {
    const std::scoped_lock lock(mutex_);
    reason_ = reason_ ? reason_ : reason;
    raised_ = true;
  }

  /// Raises what `work` throws.
  template <class Work>
  void guard(const Work& work) {
    try {
      work();
    } catch (...) {
      raise(std::current_exception());
    }
  }

  /// Null if there is none.
  std::exception_ptr take() {
    const std::scoped_lock lock(mutex_);
    raised_ = false;
    return std::exchange(reason_, nullptr);
  }

 private:
  std::mutex mutex_;
  std::exception_ptr reason_;
  std::atomic<bool> raised_ = false;
};

/// How a run is stopped, and where it says what it has done.
struct Controls {
  Halt& halt;
  CacheStatistics& statistics;
  /// Called after each pass, also if it failed, with its part of the timeline.
  std::function<void(std::vector<Activity>)> tally;
};

/// Runs the passes, and keeps the promises of those that end well, until the halt is raised. It
/// leaves the queues idle, unless it throws for them before any work.
void run_passes(std::span<Pass> passes, std::span<Station> stations, bool record_timeline,
                const Controls& controls);

}  // namespace linerate::move
