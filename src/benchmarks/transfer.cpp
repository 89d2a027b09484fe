// Bytes between host memory and one device, by every route.

#include <deque>
#include <set>
#include <string>

#include "benchmarks/benchmarks.hpp"
#include "measure/harness.hpp"
#include "measure/requirements.hpp"
#include "measure/transfer/mover.hpp"

namespace linerate::benchmarks {
namespace {

using namespace measure;

constexpr std::uint64_t check_up_bytes = 64 * MiB;

std::vector<Figure> run(const Case& asked, Bench& bench) {
  const Transfer transfer(asked);
  HostPlacement placement = placement_of(transfer.memory, bench.info());
  if (asked.params.contains("numa")) {
    placement.node = asked.params["numa"];
  }
  transfer.require_of(bench.info());
  const std::size_t tracks = transfer.directions.size();
  const Rotation rotation = bench.reserve(
      placement,
      {.window_bytes = transfer.bytes, .tracks = tracks, .mirrored = transfer.method == "map"});

  Workload workload{.timer = transfer.timer(),
                    .idle = transfer.idle,
                    .bytes_per_step = transfer.bytes,
                    .limit = bench.info().link.limit,
                    .cache_resident = bench.fits_in_cache(tracks * rotation.arena_bytes()),
                    .may_go_overtime = !transfer.pageable() && transfer.bytes >= check_up_bytes};
  std::deque<Mover> movers;
  for (std::size_t track = 0; track < tracks; ++track) {
    workload.tracks.push_back(
        movers.emplace_back(transfer, bench, track, rotation, fresh_pattern()).track());
  }
  if (transfer.is_exchange()) {
    workload.tracks.front().step = [&] { movers.front().exchange_with(movers.back()); };
    workload.tracks.back().step = nullptr;
  }
  std::vector<Figure> figures = measure_bandwidth(workload, bench.stop_rule());

  std::set<unsigned> all_nodes;
  for (std::size_t track = 0; track < tracks; ++track) {
    Json& extras = figures[track].extras;
    const std::vector<unsigned>& nodes = bench.arenas(track).host_nodes;
    extras["host_numa_nodes"] = nodes;
    all_nodes.insert(nodes.begin(), nodes.end());
    if (transfer.method == "map") {
      extras["map_seconds"] = estimate_median(movers[track].map_seconds).median;
      extras["unmap_seconds"] = estimate_median(movers[track].unmap_seconds).median;
    }
  }
  figures.back().extras["host_numa_nodes"] = all_nodes;
  return figures;
}

bool is_usual(const Case& asked, const Setting& setting) {
  const bool pageable = Transfer(asked).pageable();
  if (asked.method == "map") {
    return pageable && setting.devices.front().can(device::Ability::map_buffers);
  }
  return asked.method == "driver" || asked.method == (pageable ? "linerate" : "kernel");
}

// The check-up also has a few small uploads, which tell from what size transfers are efficient.
// They come after the large one, whose memory they can use.
std::vector<Case> complete(Case asked, const Setting& setting) {
  std::vector<Case> cases{asked};
  if (setting.check_up && !setting.named.contains("--size") && asked.method == "driver" &&
      asked.params["memory"] == "pinned" && asked.params["direction"] == "h2d") {
    for (const std::uint64_t bytes : {2 * MiB, 256 * KiB, 4 * KiB}) {
      cases.emplace_back(asked).params["bytes"] = bytes;
    }
  }
  return cases;
}

std::vector<Case> rows_of(const Case& asked) {
  return asked.params.at("direction") == "duplex" ? parts_of(asked, {"h2d", "d2h", "sum"})
                                                  : std::vector{asked};
}

}  // namespace

Benchmark transfer() {
  return {.name = "transfer",
          .summary = "Measure copies between host memory and a device",
          .measure = {"GB/s", "payload"},
          .axes = {{.flag = "--numa",
                    .param = "numa",
                    .kind = Axis::Kind::numa_nodes,
                    .help = "NUMA nodes for the host memory, in place of the device's own"},
                   {.flag = "--memory",
                    .param = "memory",
                    .help = "Kinds of host memory",
                    .words = {"pageable", "pinned", "registered", "write-combined", "mapped"},
                    .standard = "pageable,pinned"},
                   {.flag = "--direction",
                    .param = "direction",
                    .help = "Directions",
                    .words = {"h2d", "d2h", "duplex"},
                    .standard = "h2d,d2h,duplex"},
                   {.flag = "--idle",
                    .param = "idle_seconds",
                    .kind = Axis::Kind::durations,
                    .help = "Time single transfers, each after a pause such as 100ms"},
                   {.flag = "--size",
                    .param = "bytes",
                    .kind = Axis::Kind::sizes,
                    .help = "Sizes of one transfer",
                    .standard = "256MiB",
                    .in_check_up = format_size(check_up_bytes)}},
          .methods = {"driver", "kernel", "map", "linerate"},
          .is_usual = is_usual,
          .complete = complete,
          .rows_of = rows_of,
          .run = run};
}

}  // namespace linerate::benchmarks
