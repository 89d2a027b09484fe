// The methods `host` and `graph` of `linerate dispatch`, beside bare loops, in alternating rounds.
//
//   bench_dispatch DEVICE COUNTS

#include <cstdio>

#include "bare_launches.hpp"
#include "cli/sweep.hpp"
#include "contest.hpp"
#include "measure/dispatch/dispatcher.hpp"

namespace linerate::bench {
namespace {

constexpr int rounds = 31;

BareLoop bare_loop([[maybe_unused]] Queue queue, [[maybe_unused]] DeviceSpan counter,
                   [[maybe_unused]] std::uint64_t count, [[maybe_unused]] bool as_graph) {
#ifdef LINERATE_WITH_CUDA
  if (queue.backend == Backend::cuda) {
    return bare_cuda(queue, counter, count, as_graph);
  }
#endif
#ifdef LINERATE_WITH_OPENCL
  if (!as_graph) {
    return bare_opencl(queue, counter, count);
  }
#endif
  return {};
}

void compare(measure::Bench& bench, std::uint64_t count, bool as_graph) {
  device::Queue& queue = bench.queue(0, measure::Timer::host);
  measure::Children children(queue, 1);
  const BareLoop bare = bare_loop(queue.view(), children.counts(), count, as_graph);
  if (!bare) {
    fmt::print("{} graph: there is no bare loop of command buffers\n", bench.info().id());
    return;
  }
  const auto ours = measure::dispatch_from_host(bench, count, as_graph);
  const auto time = [&](std::size_t who) -> Seconds {
    if (who == 0) {
      return ours->run(1).time;
    }
    const auto start = Clock::now();
    bare();
    const auto end = Clock::now();
    children.take_runs(count);
    return end - start;
  };
  medians_of_rounds(2, 2, time);
  const auto times = medians_of_rounds(2, rounds, time);
  const double millions = static_cast<double>(count) / 1e6;
  fmt::print("{} {:<5} {:>6} launches: {:.3f} M/s, {:.3f}x the bare loop's {:.3f}\n",
             bench.info().id(), as_graph ? "graph" : "host", count, millions / times[0],
             times[1] / times[0], millions / times[1]);
}

}  // namespace
}  // namespace linerate::bench

int main(int argc, char** argv) try {
  using namespace linerate;
  if (argc != 3) {
    std::puts("usage: bench_dispatch DEVICE COUNTS");
    return 2;
  }
  const measure::Topology topology;
  measure::Bench bench(bench::find_device(argv[1]), topology, {});
  for (const std::uint64_t count : cli::SizeSweep(argv[2], cli::parse_count).sizes()) {
    bench::compare(bench, count, false);
    bench::compare(bench, count, true);
  }
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
