#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "device/drain.hpp"
#include "measure/result.hpp"
#include "measure/sampling.hpp"
#include "measure/timing.hpp"

namespace linerate::measure {

/// What a benchmark sets up, runs and checks.
struct Workload {
  std::vector<Track> tracks;  ///< They run at the same time.
  Timer timer = Timer::host;
  Seconds idle{};  ///< If set, each step runs alone after a pause this long.
  std::uint64_t bytes_per_step = 0;
  std::optional<double> limit;  ///< In GB/s, for one track.
  bool cache_resident = false;
  bool limit_binds_caches = false;  ///< Not even cached data can pass the limit.
  bool may_go_overtime = false;
  /// For steps too long to repeat freely: a short one, awaited, for the warm-up and the last check.
  std::function<void()> short_step;
};

/// Verified bandwidth: a figure for each track, timed to its own end, and after several, one for
/// their sum over the window from the common start to the last end.
std::vector<Figure> measure_bandwidth(const Workload& workload, const StopRule& rule);

/// One for the queue of each track.
std::deque<device::Drain> drains_for(std::span<const Track> tracks);

/// What every figure of data goes through after its warm-up: the tracks are prepared, sampled and
/// checked, and then rearmed for one more step, which is awaited and checked too.
std::vector<Estimate> sample_verified(std::span<const Track> tracks,
                                      const std::function<std::vector<Estimate>()>& take_samples,
                                      const std::function<void()>& one_step);

/// The figure for steps that each amount to `units_per_step`, with its `seconds`, `timer` and
/// `converged`.
Figure to_rate(const Estimate& time, double units_per_step, Timer timer, const StopRule& rule);

/// The same for the time itself.
Figure to_nanoseconds(const Estimate& time, Timer timer, const StopRule& rule);

/// Gives the figure its limit, and flags it if it is above that with no cache to explain it.
void set_limit(Figure& figure, std::optional<double> limit, bool cache_explains);

}  // namespace linerate::measure
