// The methods `host` and `graph` of `linerate dispatch`, beside bare loops.

#include "bare.hpp"
#include "contest.hpp"
#include "measure/dispatch/dispatcher.hpp"

namespace linerate::bench {
namespace {

constexpr int rounds = 31;

void compare(const Round& round, std::uint64_t count, bool as_graph) {
  measure::Bench& bench = round.bench;
  device::Queue& queue = bench.queue(0, measure::Timer::host);
  measure::Children children(queue, 1);
  const auto bare = bare_calls(queue.view())->launches(children.counts(), count, as_graph);
  if (!bare) {
    return;
  }
  const auto ours = measure::dispatch_from_host(bench, count, as_graph);
  const auto time = [&](std::size_t who) -> Seconds {
    if (who == 0) {
      return ours->run(1).time;
    }
    const Seconds taken = time_of(bare);
    children.take_runs(count);
    return taken;
  };
  medians_of_rounds(2, 2, time);
  const auto times = medians_of_rounds(2, rounds, time);
  round.scores.add(as_graph ? "`dispatch` by `graph`" : "`dispatch` by `host`", "a bare loop",
                   fmt::format("{} launches", count), times[1], times[0]);
}

}  // namespace

void time_launches(const Round& round) {
  for (const std::uint64_t count : {300, 3000}) {
    compare(round, count, false);
    compare(round, count, true);
  }
}

}  // namespace linerate::bench
