#include "measure/awaited.hpp"

#include <algorithm>

namespace linerate::measure {
namespace {

// Shares of the time allowed. The rest goes to probing, warming up and the last verified step.
constexpr double share_of_step = 1.0 / 24;
constexpr double share_of_host_clock = 1.0 / 2;
constexpr double share_of_device_clock = 1.0 / 8;

// The device's time is shown to three digits, and has no interval.
constexpr double device_precision = 0.05;

}  // namespace

std::uint64_t affordable_part(Bench& bench, std::uint64_t count,
                              const std::function<AwaitedTrack(std::uint64_t)>& first) {
  constexpr double growth = 4;  // Small, since some drivers slow down as a list grows.
  const Seconds allowed = share_of_step * bench.stop_rule().max_time;
  Waiter waiter(bench, Timer::host);
  for (std::uint64_t part = 1;;) {
    const Track track = first(part)(waiter);
    track.step();  // Builds kernels, pins rings and starts threads.
    const auto room_now = [&] {
      return allowed / time_together({&track, 1}, 1, Timer::host).front();
    };
    double room = room_now();
    if (room < 2 && part < count) {
      room = std::max(room, room_now());  // One slow step may be a hiccup.
    }
    const auto scaled = [&](double factor) {
      return std::max<std::uint64_t>(static_cast<std::uint64_t>(factor * static_cast<double>(part)),
                                     1);
    };
    // The whole is worth twice the time.
    const bool whole_fits = scaled(2 * room) >= count;
    if (part == count || (room < 2 && !whole_fits)) {
      return whole_fits ? count : scaled(room);
    }
    part = whole_fits && room < growth ? count : std::min(scaled(std::min(room, growth)), count);
  }
}

Figure measure_awaited(Bench& bench, const AwaitedTrack& track, Workload workload) {
  const StopRule& rule = bench.stop_rule();
  Waiter plain(bench, Timer::host);
  workload.tracks = {track(plain)};
  Figure figure =
      measure_bandwidth(workload, {rule.precision, share_of_host_clock * rule.max_time}).front();

  Waiter timing(bench, Timer::device);
  const Batch timed = [&, step = track(timing).step](std::uint64_t /*steps*/) {
    step();
    // A clock may be coarser than a tiny copy.
    return std::vector{std::max(timing.take_device_time(), Seconds(1e-9))};
  };
  timed(1);
  figure.extras["device_seconds"] =
      sample(timed, 1, {device_precision, share_of_device_clock * rule.max_time}).front().median;
  return figure;
}

}  // namespace linerate::measure
