#include "measure/harness.hpp"

#include <algorithm>
#include <thread>

#include "measure/start_line.hpp"

namespace linerate::measure {
namespace {

// Tracks that share less of their window than this did not really run side by side.
constexpr double even_overlap = 0.9;

// `width` is how many tracks' steps the estimate covers.
Figure to_bandwidth(const Estimate& time, double width, const Workload& workload,
                    const StopRule& rule) {
  const double bytes = width * static_cast<double>(workload.bytes_per_step);
  Figure figure = to_rate(time, gigabytes_per_second(bytes, Seconds(1)), workload.timer, rule);
  figure.extras["cache_resident"] = workload.cache_resident;
  set_limit(figure, workload.limit ? std::optional(width * *workload.limit) : std::nullopt,
            workload.cache_resident && !workload.limit_binds_caches);
  return figure;
}

bool needs_start_line(const Workload& workload) {
  return workload.timer == Timer::device &&
         std::ranges::any_of(workload.tracks, [&](const Track& track) {
           return track.context() != workload.tracks.front().context();
         });
}

std::vector<Seconds> time_tracks(const Workload& workload, std::uint64_t steps,
                                 StartLine& start_line) {
  if (!needs_start_line(workload)) {
    return time_together(workload.tracks, steps, workload.timer);
  }
  std::vector<Seconds> ends;
  for (const Lap& lap : start_line.race(workload.tracks, steps)) {
    ends.push_back(lap.end);
  }
  return ends;
}

}  // namespace

Figure to_rate(const Estimate& time, double units_per_step, Timer timer, const StopRule& rule) {
  Figure figure{.value = units_per_step / time.median, .samples = time.samples};
  if (time.interval) {
    figure.interval = {units_per_step / (*time.interval)[1], units_per_step / (*time.interval)[0]};
  }
  figure.extras = {{"seconds", time.median},
                   {"timer", timer == Timer::device ? "device" : "host"},
                   {"converged", time.within(rule.precision)}};
  return figure;
}

Figure to_nanoseconds(const Estimate& time, Timer timer, const StopRule& rule) {
  constexpr double per_second = 1e9;
  Figure figure = to_rate(time, 1, timer, rule);
  figure.value = per_second * time.median;
  if (time.interval) {
    figure.interval = {per_second * (*time.interval)[0], per_second * (*time.interval)[1]};
  }
  return figure;
}

void set_limit(Figure& figure, std::optional<double> limit, bool cache_explains) {
  figure.limit = limit;
  figure.extras["implausible"] = limit && figure.value > *limit && !cache_explains;
}

std::deque<device::Drain> drains_for(std::span<const Track> tracks) {
  std::deque<device::Drain> drains;
  for (const Track& track : tracks) {
    drains.emplace_back(*track.queue);
  }
  return drains;
}

std::vector<Estimate> sample_verified(std::span<const Track> tracks,
                                      const std::function<std::vector<Estimate>()>& take_samples,
                                      const std::function<void()>& one_step) {
  const auto on_each_track = [&](std::function<void()> Track::* action) {
    for (const Track& track : tracks) {
      (track.*action)();
    }
  };
  on_each_track(&Track::prepare);
  std::vector<Estimate> estimates = take_samples();
  on_each_track(&Track::verify);
  // Late steps rewrite what early ones wrote, so a path that had stopped working would pass.
  on_each_track(&Track::rearm);
  one_step();
  on_each_track(&Track::verify);
  return estimates;
}

std::vector<Figure> measure_bandwidth(const Workload& workload, const StopRule& rule) {
  const std::size_t tracks = workload.tracks.size();
  const auto drains = drains_for(workload.tracks);
  Seconds pause{};
  StartLine start_line;
  const Batch batch = [&](std::uint64_t steps) {
    std::this_thread::sleep_for(pause);
    std::vector<Seconds> times = time_tracks(workload, steps, start_line);
    if (tracks > 1) {
      times.push_back(std::ranges::max(times));
    }
    return times;
  };
  std::uint64_t steps = 1;
  if (workload.short_step) {
    workload.short_step();
  } else {
    steps = calibrate(batch, rule, workload.timer, workload.may_go_overtime);
  }
  pause = workload.idle;
  const std::vector<Estimate> estimates = sample_verified(
      workload.tracks,
      [&] {
        return sample(batch, pause > Seconds::zero() ? 1 : steps, rule, workload.may_go_overtime);
      },
      workload.short_step ? workload.short_step : [&] { time_tracks(workload, 1, start_line); });

  const auto [first_end, last_end] = std::ranges::minmax(estimates, {}, &Estimate::median);
  std::vector<Figure> figures;
  for (const Estimate& estimate : estimates) {
    const auto width = static_cast<double>(figures.size() < tracks ? 1 : tracks);
    figures.push_back(to_bandwidth(estimate, width, workload, rule));
    if (tracks > 1) {
      figures.back().extras["uneven"] = first_end.median < even_overlap * last_end.median;
    }
    if (needs_start_line(workload)) {
      figures.back().extras["released_together"] = start_line.has_gates();
    }
  }
  return figures;
}

}  // namespace linerate::measure
