#include <algorithm>
#include <ctime>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "host/allowance.hpp"
#include "measure/dispatch/dispatcher.hpp"

namespace linerate::kernels {
extern const device::Kernel host_child;
}

namespace linerate::measure {
namespace {

// A driver needs memory for each launch that it holds.
constexpr std::uint64_t most_unawaited = 65536;

// PoCL's command buffers take time that grows with the square of their length.
std::uint64_t longest_batch_on(const device::Info& info) { return info.is_cpu() ? 128 : 4096; }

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
  explicit RoundTrips(Bench& bench)
      : Dispatcher(bench, 1, 1), launch_(queue().create_launches(children(counts(), 1, false))) {}

  [[nodiscard]] Json extras() const override {
    return {{"p99_seconds", trips_.size() >= 100 ? Json(percentile(trips_, 99)) : Json()}};
  }
  void forget() override { trips_.clear(); }

 private:
  Seconds time(std::uint64_t steps) override {
    std::vector<double> batch(steps);
    for (double& trip : batch) {
      const auto start = Clock::now();
      launch_->enqueue();
      queue().finish();
      trip = Seconds(Clock::now() - start).count();
    }
    trips_.insert(trips_.end(), batch.begin(), batch.end());
    return Seconds(percentile(batch, 50) * static_cast<double>(batch.size()));
  }

  std::unique_ptr<device::Batch> launch_;
  std::vector<double> trips_;
};

class Sustained final : public Dispatcher {
 public:
  Sustained(Bench& bench, std::uint64_t count, bool recorded)
      : Dispatcher(bench, 1, count), count_(count), longest_batch_(longest_batch_on(bench.info())) {
    if (count >= longest_batch_) {
      whole_ = queue().create_launches(children(counts(), longest_batch_, recorded));
    }
    if (count % longest_batch_ > 0) {
      rest_ = queue().create_launches(children(counts(), count % longest_batch_, recorded));
    }
  }

  [[nodiscard]] Json extras() const override {
    return {{"cpu_seconds", percentile(cpu_costs_, 50)}};
  }
  void forget() override { cpu_costs_.clear(); }

 private:
  // Intel's runtime never frees 2 KB of each launch that it replays.
  void check_memory() const {
    if (host::available_memory() < memory_before_ / 2) {
      throw OutOfMemory(
          fmt::format("these launches took half of the {} that the host had free; lower --threads "
                      "or --max-time",
                      format_amount(memory_before_)));
    }
  }

  Seconds time(std::uint64_t steps) override {
    check_memory();
    Seconds cpu_time = -thread_cpu_time();
    std::uint64_t unawaited = 0;
    const auto start = Clock::now();
    for (std::uint64_t step = 0; step < steps; ++step) {
      for (std::uint64_t left = count_; left > 0;) {
        if (unawaited >= most_unawaited) {
          cpu_time += thread_cpu_time();
          check_memory();  // While the device is still at work.
          queue().finish();
          cpu_time -= thread_cpu_time();
          unawaited = 0;
        }
        (left >= longest_batch_ ? whole_ : rest_)->enqueue();
        unawaited += std::min(left, longest_batch_);
        left -= std::min(left, longest_batch_);
      }
    }
    cpu_time += thread_cpu_time();
    queue().finish();
    const Seconds taken = Clock::now() - start;
    cpu_costs_.push_back(cpu_time.count() / static_cast<double>(steps * count_));
    return taken;
  }

  std::uint64_t count_;
  std::uint64_t longest_batch_;
  std::uint64_t memory_before_ = host::available_memory();
  std::unique_ptr<device::Batch> whole_;
  std::unique_ptr<device::Batch> rest_;
  std::vector<double> cpu_costs_;
};

}  // namespace

std::unique_ptr<Dispatcher> dispatch_round_trips(Bench& bench) {
  return std::make_unique<RoundTrips>(bench);
}

std::unique_ptr<Dispatcher> dispatch_from_host(Bench& bench, std::uint64_t count, bool recorded) {
  return std::make_unique<Sustained>(bench, count, recorded);
}

}  // namespace linerate::measure
