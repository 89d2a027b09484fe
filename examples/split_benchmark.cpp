// A whole benchmark, for docs/architecture.md: what does it cost to cut one copy within a device
// into parts? As src/benchmarks/split.cpp, and listed there, it would be `linerate split`.

#include <linerate/copy_blocks.hpp>

#include "benchmarks/benchmarks.hpp"
#include "device/sides.hpp"
#include "measure/device_route.hpp"
#include "measure/harness.hpp"

namespace linerate::benchmarks {
namespace {

using namespace measure;

// Bad values are refused here, before any driver is loaded.
Extent extent_of(const Case& asked) {
  require_at_most(asked.params.at("parts"), 100'000, "--parts");
  return {};
}

std::vector<Figure> run(const Case& asked, Bench& bench) {
  const std::uint64_t bytes = asked.params.at("bytes");
  const Rotation rotation = bench.reserve_on_device(bytes);  // Skips the row if that is too much.
  const std::uint64_t each = divide_up(bytes, asked.params.at("parts").get<std::uint64_t>());
  std::vector<Block> parts;
  for (std::uint64_t at = 0; at < bytes; at += each) {
    parts.push_back({at, at, std::min(each, bytes - at)});
  }

  // The timed work.
  device::Queue& queue = bench.queue(0, Timer::host);
  const auto step = [&, by_library = asked.method == "linerate"](const DeviceRoute::Ends& ends) {
    if (by_library) {
      copy_blocks(queue.view(), ends.destination, ends.source, parts);
      return;
    }
    for (const Block& part : parts) {
      device::Sides{ends.destination, ends.source}.copy(queue, part);
    }
  };

  // The check: the source holds a pattern, and the destination must come to hold the same.
  const Pattern pattern = fresh_pattern();
  DeviceRoute route(bench, rotation, pattern, pattern);
  return measure_bandwidth(
      {.tracks = {route.track(queue, step)},
       .timer = Timer::host,
       .bytes_per_step = 2 * bytes,
       .limit = bench.info().memory_limit(),
       .cache_resident = bench.fits_in_device_cache(2 * rotation.touched_bytes())},
      bench.stop_rule());
}

}  // namespace

Benchmark split() {  // NOLINT(misc-use-internal-linkage): listing it would declare it
  return {.name = "split",
          .summary = "Measure a copy within a device that is cut into parts",
          .measure = {"GB/s", "read+written"},
          .axes = {{.flag = "--size",
                    .param = "bytes",
                    .kind = Axis::Kind::sizes,
                    .help = "Sizes of the whole copy",
                    .standard = "64MiB"},
                   {.flag = "--parts",
                    .param = "parts",
                    .kind = Axis::Kind::counts,
                    .help = "Parts that it is cut into",
                    .standard = "1,64,4096",
                    .in_check_up = "64"}},
          .methods = {"driver", "linerate"},
          .extent_of = extent_of,
          .run = run};
}

}  // namespace linerate::benchmarks
