#pragma once

#include <span>
#include <thread>

#include "move/pipeline/convoy.hpp"
#include "move/pipeline/run.hpp"

namespace linerate::move {

/// One pass on one device. The caller's thread runs the stages, and each direction has a thread of
/// its own, so a stage that blocks does not hold up the link.
///
/// After a halt, no further step starts, and those that have started are written back as planned.
class Flow : Immovable {
 public:
  struct Shared {
    Pass& pass;
    std::uint32_t index;
    std::span<StageTimes> times;
    CacheStatistics& statistics;
    Halt& halt;
  };

  /// Makes room in the cache. `timeline` may be null.
  Flow(Station& station, Timeline* timeline, const Shared& shared);
  /// Waits for all work, and accounts for it. Failures go to the halt.
  ~Flow();

  /// Starts the transfers.
  void start();
  /// Enqueues the stages for the next chunk, unless a halt has ended its transfers.
  void run_step();

 private:
  Schedule make_schedule();
  void start_thread(std::thread& thread, const char* name, Convoy& convoy, Convoy::Gate gate);
  bool hold_for_slots(device::Queue& queue, Step step);
  void count(const Placement& placement, Step step);

  Station& station_;
  Timeline* timeline_;
  Shared shared_;
  Activity label_;
  Schedule schedule_;
  Convoy uploads_;
  Convoy write_backs_;
  Progress kernels_;
  Step next_step_ = 0;
  std::thread uploader_;
  std::thread downloader_;
};

}  // namespace linerate::move
