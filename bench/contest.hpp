#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "device/backends.hpp"
#include "measure/sampling.hpp"
#include "measure/timing.hpp"

// What the programs in this folder share.

namespace linerate::bench {

inline device::Info find_device(const std::string& id) {
  for (const device::Info& info :
       device::discover(id.starts_with("cuda") ? Backend::cuda : Backend::opencl).devices) {
    if (info.id() == id) {
      return info;
    }
  }
  throw InvalidArgument("there is no device " + id);
}

/// The median of `time(who)`, in seconds, for each contestant. Rounds alternate between them, so
/// that all meet the same noise.
inline std::vector<double> medians_of_rounds(std::size_t contestants, int rounds,
                                             const std::function<Seconds(std::size_t)>& time) {
  std::vector<std::vector<double>> samples(contestants);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t who = 0; who < contestants; ++who) {
      samples[who].push_back(time(who).count());
    }
  }
  std::vector<double> medians(contestants);
  std::ranges::transform(samples, medians.begin(),
                         [](const auto& times) { return measure::estimate_median(times).median; });
  return medians;
}

/// The same for steps that enqueue on `queue`, called back to back and timed by the host.
inline std::vector<double> race(device::Queue& queue,
                                const std::vector<std::function<void()>>& steps) {
  constexpr int rounds = 7;
  const auto time = [&](std::size_t who, std::uint64_t length) {
    const measure::Track track{.queue = &queue, .step = steps[who]};
    return measure::time_together({&track, 1}, length, measure::Timer::host);
  };
  std::vector<std::uint64_t> lengths(steps.size());
  for (std::size_t who = 0; who < steps.size(); ++who) {
    lengths[who] = measure::calibrate(std::bind_front(time, who), {});
  }
  return medians_of_rounds(steps.size(), rounds, [&](std::size_t who) {
    return time(who, lengths[who]).front() / static_cast<double>(lengths[who]);
  });
}

class Ratios {
 public:
  void add(double ratio) {
    log_sum_ += std::log(ratio);
    worst_ = count_++ == 0 ? ratio : std::min(worst_, ratio);
  }

  void print(std::string_view title) const {
    if (count_ > 0) {
      fmt::print("{}: geometric mean {:.3f}, worst {:.3f}, of {}\n", title,
                 std::exp(log_sum_ / count_), worst_, count_);
    }
  }

 private:
  double log_sum_ = 0;
  double worst_ = 0;
  int count_ = 0;
};

}  // namespace linerate::bench
