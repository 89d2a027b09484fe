// A destination filled from a list of blocks, by one call for each and by one call for all.

#include <algorithm>
#include <map>
#include <string>

#include "benchmarks/benchmarks.hpp"
#include "measure/awaited.hpp"
#include "measure/copy/block_route.hpp"
#include "measure/copy/copier.hpp"

namespace linerate::benchmarks {
namespace {

using namespace measure;
using device::Sides;

BlockLayout layout_of(const Case& asked) {
  return {.block_bytes = asked.params.at("source_bytes"),
          .destination_bytes = asked.params.at("dest_bytes"),
          .shuffled = asked.params.at("pattern") == "shuffled"};
}

MemoryKind kind_of(const Json& word) {
  static const std::map<std::string, MemoryKind> kinds{{"device", MemoryKind::device},
                                                       {"pinned", MemoryKind::pinned},
                                                       {"pageable", MemoryKind::pageable}};
  return kinds.at(word);
}

// The rows count payload, where the memory's limit counts reads and writes.
std::optional<double> memory_limit(const device::Info& info, std::uint64_t read,
                                   std::uint64_t written) {
  const auto both_ways = info.memory_limit();
  const double share = static_cast<double>(written) / static_cast<double>(read + written);
  return both_ways ? std::optional(*both_ways * share) : std::nullopt;
}

std::vector<Figure> run(const Case& asked, Bench& bench) {
  const BlockLayout layout = layout_of(asked);
  const MemoryKind from = kind_of(asked.params.at("from"));
  const MemoryKind to = kind_of(asked.params.at("to"));
  if (from != MemoryKind::device && to != MemoryKind::device) {
    throw Unsupported("both sides are in the host; --from or --to must be device");
  }
  Rotation rotation = BlockRoute::reserve(bench, from, to, layout.destination_bytes);
  if (asked.method == "batch") {
    rotation = {layout.destination_bytes, 1};  // A batch holds its addresses.
  }

  std::unique_ptr<Copier> copier;
  std::unique_ptr<BlockRoute> route;
  const auto choose_first = [&](std::uint64_t copies) -> AwaitedTrack {
    if (!copier || copier->copies() != copies) {
      rotation.write_only(layout.bytes_of_first(copies));
      copier.reset();  // Two long lists might not fit.
      copier = std::make_unique<Copier>(asked.method, layout.first(copies));
      route = std::make_unique<BlockRoute>(bench, from, to, layout, rotation);
    }
    return [&](Waiter& waiter) {
      return route->track(waiter.queue(), [&](const Sides& sides) { copier->run(waiter, sides); });
    };
  };
  const std::uint64_t timed =
      affordable_part(bench, std::min(layout.copies(), most_copies(asked.method)), choose_first);
  const AwaitedTrack track = choose_first(timed);

  const std::uint64_t bytes = layout.bytes_of_first(timed);
  const bool source_cached =
      !layout.shuffled && bytes / layout.block_bytes >= 2 &&
      (from == MemoryKind::device ? bench.fits_in_device_cache(layout.block_bytes)
                                  : bench.fits_in_cache(layout.block_bytes));
  const bool within_device = from == to;
  const bool all_cached = within_device ? bench.fits_in_device_cache(2 * rotation.touched_bytes())
                                        : bench.fits_in_cache(rotation.touched_bytes());
  Figure figure = measure_awaited(
      bench, track,
      {.bytes_per_step = bytes,
       .limit = within_device
                    ? memory_limit(bench.info(), source_cached ? layout.block_bytes : bytes, bytes)
                    : bench.info().link.limit,
       .cache_resident = source_cached || all_cached,
       .limit_binds_caches = to != MemoryKind::device});
  figure.extras["source_cached"] = source_cached;
  figure.extras["copies"] = layout.copies();
  figure.extras["timed_copies"] = timed;
  if (copier->prepare_time) {
    figure.extras["prepare_seconds"] = copier->prepare_time->count();
  }
  return {figure};
}

std::vector<Case> rows_of(const Case& asked) {
  const BlockLayout layout = layout_of(asked);
  Case row = asked;
  row.params["blocks"] = layout.whole_blocks();
  row.params["remainder"] = layout.remainder();
  return {row};
}

}  // namespace

Benchmark copy() {
  const std::vector<std::string> kinds{"device", "pinned", "pageable"};
  return {.name = "copy",
          .summary = "Measure ways to fill a destination from many blocks",
          .measure = {"GB/s", "payload"},
          .axes = {{.flag = "--from",
                    .param = "from",
                    .help = "Memory of the source",
                    .words = kinds,
                    .standard = "device"},
                   {.flag = "--to",
                    .param = "to",
                    .help = "Memory of the destination",
                    .words = kinds,
                    .standard = "device"},
                   {.flag = "--pattern",
                    .param = "pattern",
                    .help = "One block again and again, or distinct ones in random order",
                    .words = {"repeated", "shuffled"},
                    .standard = "repeated",
                    .in_check_up = "shuffled"},
                   {.flag = "--source-size",
                    .param = "source_bytes",
                    .kind = Axis::Kind::sizes,
                    .help = "Sizes of a block",
                    .standard = "4096"},
                   {.flag = "--dest-size",
                    .param = "dest_bytes",
                    .kind = Axis::Kind::sizes,
                    .help = "Sizes of the destination",
                    .standard = "4096",
                    .in_check_up = "64MiB"}},
          .methods = {"driver", "queued", "batch", "linerate", "one-off"},
          .methods_vary_fastest = true,
          .is_usual = [](const Case& asked, const Setting&) { return asked.method != "one-off"; },
          .rows_of = rows_of,
          .run = run};
}

}  // namespace linerate::benchmarks
