#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "host/units.hpp"
#include "measure/statistics.hpp"
#include "measure/timing.hpp"

namespace linerate::measure {

/// Two intervals this narrow are 5% apart if their figures differ by 10%.
inline constexpr double comparable_precision = 0.025;

/// When the sampling of one figure stops.
struct StopRule {
  double precision = 0.01;
  Seconds max_time{1};
  /// If set, a figure that runs are compared by takes all of `max_time`, since six samples may all
  /// fall into one busy moment. It takes this much more while it lacks `comparable_precision`.
  Seconds overtime{};
};

/// What a benchmark that works in chunks is asked to tell about each.
struct Recording {
  bool samples = false;
  bool trace = false;
};

/// Runs a batch of that many steps, and gives one time for each figure.
using Batch = std::function<std::vector<Seconds>(std::uint64_t steps)>;

/// Warms up, and finds how many steps make a batch long enough for that timer.
std::uint64_t calibrate(const Batch& batch, const StopRule& rule, Timer timer = Timer::host,
                        bool may_go_overtime = false);

/// Runs batches until every figure is precise enough or the time is up. Gives seconds for a step.
std::vector<Estimate> sample(const Batch& batch, std::uint64_t steps, const StopRule& rule,
                             bool may_go_overtime = false);

}  // namespace linerate::measure
