#include "measure/sampling.hpp"

#include <algorithm>
#include <cmath>

#include <linerate/error.hpp>

namespace linerate::measure {
namespace {

// Starting and ending a batch takes some 10 us, which these bring under 0.3%. The device's clock
// sees less than half of it.
constexpr Seconds host_batch_time = std::chrono::milliseconds(4);
constexpr Seconds device_batch_time = std::chrono::milliseconds(2);
// Where a narrow interval counts for more than the last 0.4%, this gives three times the samples.
constexpr Seconds brief_batch_time = std::chrono::milliseconds(1);
constexpr double fewest_batches = 10;
constexpr double largest_growth = 16;
// Ends the search on a device whose clock does not advance.
constexpr std::uint64_t most_steps = 1U << 16U;

}  // namespace

std::uint64_t calibrate(const Batch& batch, const StopRule& rule, Timer timer,
                        bool may_go_overtime) {
  Seconds target = timer == Timer::host ? host_batch_time : device_batch_time;
  target = may_go_overtime && rule.overtime > Seconds::zero() ? brief_batch_time : target;
  target = std::min(target, rule.max_time / fewest_batches);
  batch(1);  // Builds kernels, pins rings and starts threads.
  std::uint64_t steps = 1;
  for (Seconds time{}; steps < most_steps && (time = std::ranges::max(batch(steps))) < target;) {
    const double growth = std::clamp(1.1 * target / time, 1.0, largest_growth);
    steps = static_cast<std::uint64_t>(std::ceil(static_cast<double>(steps) * growth));
  }
  return steps;
}

std::vector<Estimate> sample(const Batch& batch, std::uint64_t steps, const StopRule& rule,
                             bool may_go_overtime) {
  const auto deadline = Clock::now() + rule.max_time;
  const Seconds overtime = may_go_overtime ? rule.overtime : Seconds::zero();
  std::vector<std::vector<double>> series;
  for (std::size_t taken = 1, next_look = 1;; ++taken) {
    const std::vector<Seconds> times = batch(steps);
    series.resize(times.size());
    for (std::size_t figure = 0; figure < times.size(); ++figure) {
      if (times[figure] <= Seconds::zero()) {
        throw Error("the device's clock did not advance during the work");
      }
      series[figure].push_back(times[figure].count() / static_cast<double>(steps));
    }
    const auto now = Clock::now();
    const bool time_is_up = now >= deadline + overtime;
    const double precision = overtime > Seconds::zero()
                                 ? std::max(rule.precision, comparable_precision)
                                 : rule.precision;
    if (time_is_up || (taken >= next_look && (overtime == Seconds::zero() || now >= deadline))) {
      std::vector<Estimate> estimates(series.size());
      std::ranges::transform(series, estimates.begin(), estimate_median);
      if (time_is_up || std::ranges::all_of(estimates, [&](const Estimate& estimate) {
            return estimate.within(precision);
          })) {
        return estimates;
      }
      next_look = taken + 1 + taken / 16;  // Keeps the sorting cheap in a long run.
    }
  }
}

}  // namespace linerate::measure
