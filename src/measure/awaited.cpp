#include "measure/awaited.hpp"

#include <algorithm>
#include <bit>

namespace linerate::measure {
namespace {

// Shares of the time allowed. The rest goes to probing, warming up and the last verified step.
constexpr double share_of_step = 1.0 / 24;
constexpr double share_of_host_clock = 1.0 / 2;
constexpr double share_of_device_clock = 1.0 / 8;
// Making and preparing a list comes on top.
constexpr double share_of_set_up = 1;

constexpr std::size_t most_device_samples = 25;

}  // namespace

std::uint64_t affordable_part(Bench& bench, std::uint64_t count,
                              const std::function<AwaitedTrack(std::uint64_t)>& first) {
  constexpr std::uint64_t growth = 4;  // Small, since some drivers slow down as a list grows.
  const Seconds max_time = bench.stop_rule().max_time;
  Waiter waiter(bench, Timer::host);
  Seconds earlier_set_up{};
  for (std::uint64_t part = 1;;) {
    const auto start = Clock::now();
    const Track track = first(part)(waiter);
    track.step();
    // What only one probe took that long for is the building of a kernel, and will not grow.
    const Seconds set_up =
        std::min<Seconds>(Clock::now() - start, growth * growth * earlier_set_up);
    earlier_set_up = Clock::now() - start;

    const auto room_now = [&] {
      return share_of_step * max_time / time_together({&track, 1}, 1, Timer::host).front();
    };
    double room = room_now();
    if (room < 2 && part < count) {
      room = std::max(room, room_now());  // One slow step may be a hiccup.
    }
    room = std::min(room, std::max(1.0, share_of_set_up * max_time / set_up));
    // The whole is worth twice the time. Other parts are powers of two, so that runs repeat.
    const double affordable = room * static_cast<double>(part);
    const std::uint64_t best =
        2 * affordable >= static_cast<double>(count)
            ? count
            : std::bit_floor(std::max<std::uint64_t>(static_cast<std::uint64_t>(affordable), 1));
    if (best <= part || part == count) {
      return best;
    }
    part = std::min(best, growth * part);
  }
}

Figure measure_awaited(Bench& bench, const AwaitedTrack& track, Workload workload) {
  const StopRule& rule = bench.stop_rule();
  Waiter plain(bench, Timer::host);
  workload.tracks = {track(plain)};
  Figure figure =
      measure_bandwidth(workload, {rule.precision, share_of_host_clock * rule.max_time}).front();

  Waiter timing(bench, Timer::device);
  const auto device_seconds = [&, step = track(timing).step] {
    step();
    return timing.take_device_time().count();
  };
  device_seconds();  // Warms up this queue.
  const auto deadline = Clock::now() + share_of_device_clock * rule.max_time;
  std::vector<double> times{device_seconds()};
  while (times.size() < most_device_samples && Clock::now() < deadline) {
    times.push_back(device_seconds());
  }
  const double median = estimate_median(times).median;
  figure.extras["device_seconds"] = median > 0 ? Json(median) : Json();
  return figure;
}

}  // namespace linerate::measure
