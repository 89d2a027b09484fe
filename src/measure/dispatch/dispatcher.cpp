#include "measure/dispatch/dispatcher.hpp"

#include <linerate/error.hpp>

#include "measure/harness.hpp"

namespace linerate::measure {

Dispatcher::Dispatcher(Bench& bench, std::uint64_t parents, std::uint64_t each)
    : queue_(bench.queue(0, Timer::host)),
      children_(bench.queue(1, Timer::host), parents),
      each_(each) {}

Dispatcher::Outcome Dispatcher::run(std::uint64_t steps) {
  const Seconds taken = time(steps);
  return {taken, children_.take_runs(steps * each_)};
}

Figure measure_dispatch(Dispatcher& dispatcher, std::uint64_t count, const StopRule& rule) {
  const std::uint64_t steps = calibrate(
      [&](std::uint64_t length) { return std::vector{dispatcher.run(length).time}; }, rule);
  dispatcher.forget();

  std::uint64_t all_steps = 0;
  std::uint64_t all_runs = 0;
  const Batch for_one_child_a_step = [&](std::uint64_t length) {
    const auto [time, runs] = dispatcher.run(length);
    if (runs == 0) {
      throw Error("the device refused every child");
    }
    all_steps += length;
    all_runs += runs;
    return std::vector{time * static_cast<double>(length) / static_cast<double>(runs)};
  };
  Figure figure =
      to_rate(sample(for_one_child_a_step, steps, rule).front(), 1e-6, Timer::host, rule);

  const std::uint64_t executed = all_runs / all_steps;  // Rounded down, so that any refusal shows.
  figure.extras.update(
      {{"dispatched", count}, {"executed", executed}, {"refused", count - executed}});
  figure.extras.update(dispatcher.extras());
  return figure;
}

}  // namespace linerate::measure
