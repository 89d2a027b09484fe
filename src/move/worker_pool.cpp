#include "move/worker_pool.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <utility>

#include "host/allowance.hpp"
#include "host/threads.hpp"
#include "host/units.hpp"

namespace linerate::move {
namespace {

// A core fills the ring at 4 to 10 GB/s. This many keep ahead of PCIe 5 even at the low end.
constexpr unsigned largest_team = 15;
constexpr std::size_t shared_lanes = 16;
constexpr std::uint64_t helpers_per_own_wake = 32;

class WorkerPool : Immovable {
 public:
  // Never destroyed: its threads sleep through the program's exit, and a forked child has none.
  static WorkerPool& instance() {
    static auto* pool = new WorkerPool;
    return *pool;
  }

  [[nodiscard]] unsigned workers() const { return workers_; }

  Lane* take_lane(Job* job) {
    for (Lane& lane : lanes_) {
      if (Job* vacant = nullptr; lane.job.compare_exchange_strong(vacant, job)) {
        return &lane;
      }
    }
    return nullptr;
  }

  // Waking a thread costs the waker 3 to 25 us, by how deeply the other core sleeps. So the caller
  // starts a few, more for a larger job, and those wake the rest.
  void summon(std::uint64_t helpers) {
    const std::uint64_t wanted = std::min<std::uint64_t>(helpers, workers_);
    const std::uint64_t awake = workers_ - sleepers_;
    if (awake >= wanted) {
      return;
    }
    {
      const std::scoped_lock lock(mutex_);
      still_to_wake_ = wanted - awake;
    }
    for (std::uint64_t turn = 0; turn <= helpers / helpers_per_own_wake && wake_one(); ++turn) {
    }
  }

 private:
  WorkerPool() {
    try {
      for (const unsigned team = std::min(host::usable_cpus(), largest_team); workers_ + 1 < team;
           ++workers_) {
        host::start_thread("linerate-copy", [this] { work(); }).detach();
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer workers will do
    }
  }

  // False once all who were summoned are on their way.
  bool wake_one() {
    {
      const std::scoped_lock lock(mutex_);
      if (still_to_wake_ == 0 || sleepers_ == 0) {
        still_to_wake_ = 0;
        return false;
      }
      --still_to_wake_;
      --sleepers_;
      ++wake_ups_;
    }
    woken_.notify_one();
    return true;
  }

  [[noreturn]] void work() {
    for (;;) {
      for (auto deadline = Clock::now() + spin_time; Clock::now() < deadline;) {
        if (run_round()) {
          deadline = Clock::now() + spin_time;
        } else {
          host::relax();
        }
      }
      sleep();
      while (wake_one()) {
      }
    }
  }

  // One slice from each lane, so that simultaneous jobs share the workers evenly.
  bool run_round() {
    bool ran = false;
    for (Lane& lane : lanes_) {
      ran = lane.run_next() || ran;
    }
    return ran;
  }

  void sleep() {
    std::unique_lock lock(mutex_);
    ++sleepers_;
    woken_.wait(lock, [&] { return wake_ups_ > 0; });
    --wake_ups_;
  }

  std::array<Lane, shared_lanes> lanes_;
  unsigned workers_ = 0;
  std::atomic<unsigned> sleepers_ = 0;  // Changed under the mutex.
  std::uint64_t still_to_wake_ = 0;
  unsigned wake_ups_ = 0;
  std::mutex mutex_;
  std::condition_variable woken_;
};

}  // namespace

bool Lane::run_next() {
  std::uint64_t ticket = claimed.load();
  do {
    if (ticket >= offered.load()) {
      return false;
    }
  } while (!claimed.compare_exchange_weak(ticket, ticket + 1));
  Job& owner = *job.load();
  const std::uint64_t slice = ticket - owner.first_ticket_;
  owner.work_(slice);
  owner.done_[slice].store(true, std::memory_order_release);  // The job may be gone after this.
  return true;
}

unsigned team_size() { return WorkerPool::instance().workers() + 1; }

Job::Job(std::uint64_t slices, std::uint64_t helpers, std::function<void(std::uint64_t)> work)
    : work_(std::move(work)), done_(slices), helpers_(helpers) {
  own_lane_.job = this;
  if (Lane* shared = helpers > 0 ? WorkerPool::instance().take_lane(this) : nullptr) {
    lane_ = shared;
    first_ticket_ = shared->offered;
  }
}

Job::~Job() {
  finish(offered_);
  lane_->job = nullptr;
}

void Job::summon() const {
  if (lane_ != &own_lane_) {
    WorkerPool::instance().summon(helpers_);
  }
}

void Job::offer(std::uint64_t end) {
  offered_ = end;
  lane_->offered = first_ticket_ + end;
  summon();
}

bool Job::finished(std::uint64_t end) {
  while (finished_ < end && done_[finished_].load(std::memory_order_acquire)) {
    ++finished_;
  }
  return finished_ >= end;
}

void Job::help() {
  if (!lane_->run_next()) {
    host::relax();
  }
}

void Job::finish(std::uint64_t end) {
  while (!finished(end)) {
    help();
  }
}

void parallel_for(std::uint64_t slices, std::function<void(std::uint64_t)> work) {
  Job job(slices, std::max<std::uint64_t>(slices, 1) - 1, std::move(work));
  job.offer(slices);
  job.finish(slices);
}

}  // namespace linerate::move
