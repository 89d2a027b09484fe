#include <algorithm>
#include <ctime>

#include "measure/dispatch/dispatcher.hpp"

namespace linerate::kernels {
extern const device::Kernel host_child;
}

namespace linerate::measure {
namespace {

// Of one graph, and between two waits. PoCL needs memory for each launch that it holds, and for a
// command buffer time that grows with the square of its length.
constexpr std::uint64_t longest_batch = 4096;
constexpr std::uint64_t most_unawaited = 65536;

device::Launches children(DeviceSpan counts, std::uint64_t count, bool recorded) {
  return {&kernels::host_child, {.group_size = Children::threads}, {counts}, count, recorded};
}

Seconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

class RoundTrips final : public Dispatcher {
 public:
  RoundTrips(Bench& bench, std::uint64_t count)
      : Dispatcher(bench, 1, count),
        count_(count),
        launch_(queue().create_launches(children(counts(), 1, false))) {}

  [[nodiscard]] Json extras() const override { return {{"p99_seconds", percentile(trips_, 99)}}; }
  void forget() override { trips_.clear(); }

 private:
  Seconds time(std::uint64_t steps) override {
    std::vector<double> batch(steps * count_);
    for (double& trip : batch) {
      const auto start = Clock::now();
      launch_->enqueue();
      queue().finish();
      trip = Seconds(Clock::now() - start).count();
    }
    trips_.insert(trips_.end(), batch.begin(), batch.end());
    return Seconds(percentile(batch, 50) * static_cast<double>(batch.size()));
  }

  std::uint64_t count_;
  std::unique_ptr<device::Batch> launch_;
  std::vector<double> trips_;
};

class Sustained final : public Dispatcher {
 public:
  Sustained(Bench& bench, std::uint64_t count, bool recorded)
      : Dispatcher(bench, 1, count), count_(count) {
    if (count >= longest_batch) {
      whole_ = queue().create_launches(children(counts(), longest_batch, recorded));
    }
    if (count % longest_batch > 0) {
      rest_ = queue().create_launches(children(counts(), count % longest_batch, recorded));
    }
  }

  [[nodiscard]] Json extras() const override {
    return {{"cpu_seconds", percentile(cpu_costs_, 50)}};
  }
  void forget() override { cpu_costs_.clear(); }

 private:
  Seconds time(std::uint64_t steps) override {
    Seconds cpu_time = -thread_cpu_time();
    std::uint64_t unawaited = 0;
    const auto start = Clock::now();
    for (std::uint64_t step = 0; step < steps; ++step) {
      for (std::uint64_t left = count_; left > 0;) {
        if (unawaited >= most_unawaited) {
          cpu_time += thread_cpu_time();
          queue().finish();
          cpu_time -= thread_cpu_time();
          unawaited = 0;
        }
        (left >= longest_batch ? whole_ : rest_)->enqueue();
        unawaited += std::min(left, longest_batch);
        left -= std::min(left, longest_batch);
      }
    }
    cpu_time += thread_cpu_time();
    queue().finish();
    const Seconds taken = Clock::now() - start;
    cpu_costs_.push_back(cpu_time.count() / static_cast<double>(steps * count_));
    return taken;
  }

  std::uint64_t count_;
  std::unique_ptr<device::Batch> whole_;
  std::unique_ptr<device::Batch> rest_;
  std::vector<double> cpu_costs_;
};

}  // namespace

std::unique_ptr<Dispatcher> dispatch_round_trips(Bench& bench, std::uint64_t count) {
  return std::make_unique<RoundTrips>(bench, count);
}

std::unique_ptr<Dispatcher> dispatch_from_host(Bench& bench, std::uint64_t count, bool recorded) {
  return std::make_unique<Sustained>(bench, count, recorded);
}

}  // namespace linerate::measure
