#pragma once

#include <memory>
#include <span>
#include <vector>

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
  // The buffers of one chunk.
  struct Parts {
    std::vector<ChunkPart> of_uses;
    std::vector<std::unique_ptr<device::Buffer>> wrapped;
    std::vector<std::pair<WrittenBack*, DeviceSpan>> written_in_place;
  };

  Schedule make_schedule();
  [[nodiscard]] Step steps_for_each_event() const;
  void send(Courier& courier, Convoy& convoy, const Convoy::Gates& gates);
  bool hold(device::Queue& queue, Progress& transfers, Step step);
  bool hold_for_slots(device::Queue& queue);
  Parts gather(const device::Device& device, std::uint32_t chunk);
  void run_stages(device::Queue& queue, const Parts& parts, std::uint32_t index);
  void announce(device::Queue& queue);

  Station& station_;
  Timeline* timeline_;
  Shared shared_;
  Activity label_;
  Schedule schedule_;
  Convoy uploads_;
  Convoy write_backs_;
  Progress kernels_;
  bool timed_ = false;
  Step steps_for_each_event_ = 1;
  Step step_ = 0;  // The next one. All before it are wholly enqueued.
  Step announced_ = 0;
  // What is left to do for the last step, once it has ended.
  std::vector<SharedEvent> marks_;
  std::vector<WrittenBack*> written_in_place_;
};

}  // namespace linerate::move
