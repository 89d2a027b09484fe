// Bytes between host memory and one device, by every route.

#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>

#include <linerate/transfer.hpp>

#include "benchmarks/benchmarks.hpp"
#include "kernels/copy.hpp"
#include "measure/harness.hpp"
#include "measure/requirements.hpp"
#include "measure/route.hpp"

namespace linerate::benchmarks {
namespace {

using namespace measure;
using device::Ability;

constexpr std::uint64_t check_up_bytes = 64 * MiB;

struct Transfer {
  explicit Transfer(const Case& asked)
      : method(asked.method),
        memory(asked.params.at("memory")),
        bytes(asked.params.at("bytes")),
        idle(asked.params.value("idle_seconds", 0.0)) {
    const std::string direction = asked.params.at("direction");
    if (direction != "d2h") {
      directions.push_back(Direction::to_device);
    }
    if (direction != "h2d") {
      directions.push_back(Direction::to_host);
    }
  }

  [[nodiscard]] bool pageable() const { return memory == "pageable"; }

  /// One kernel moves both directions, in the steps of the first track.
  [[nodiscard]] bool is_exchange() const { return method == "kernel" && directions.size() > 1; }

  [[nodiscard]] Timer timer() const {
    const bool device_alone = !pageable() && (method == "driver" || method == "kernel");
    return device_alone && idle == Seconds::zero() ? Timer::device : Timer::host;
  }

  std::string method;
  std::string memory;
  std::uint64_t bytes;
  Seconds idle;
  std::vector<Direction> directions;
};

void check_possible(const Transfer& transfer, const device::Info& info) {
  if (transfer.method == "map") {
    require(info, Ability::map_buffers);
  }
  if (transfer.method == "kernel") {
    require(info, Ability::kernel_reaches_host);
  }
  if (transfer.method == "kernel" && transfer.pageable()) {
    throw Unsupported("a kernel needs pinned host memory");
  }
}

// One direction of a transfer, by one method.
class Mover {
 public:
  Mover(const Transfer& transfer, Bench& bench, std::size_t track, const Rotation& rotation,
        const Pattern& pattern)
      : route_(bench, track, rotation, transfer.directions[track], transfer.method == "kernel",
               pattern, pattern),
        queue_(bench.queue(track, transfer.timer())),
        transfer_(transfer) {}

  Track track() {
    Track track = route_.track(queue_, std::bind_front(method_named(transfer_.method), this));
    track.prepare = [this, prepare = track.prepare] {
      prepare();
      map_seconds.clear();
      unmap_seconds.clear();
    };
    return track;
  }

  void exchange_with(Mover& other) {
    kernels::exchange(queue_, copy_of(route_.next()), other.copy_of(other.route_.next()));
  }

  std::vector<double> map_seconds;
  std::vector<double> unmap_seconds;

 private:
  using Method = void (Mover::*)(const Route::Ends&);

  static Method method_named(const std::string& name) {
    static const std::map<std::string, Method> methods{{"driver", &Mover::by_driver},
                                                       {"kernel", &Mover::by_kernel},
                                                       {"map", &Mover::by_mapping},
                                                       {"linerate", &Mover::by_library}};
    return methods.at(name);
  }

  [[nodiscard]] bool upward() const { return route_.direction() == Direction::to_device; }

  // With pageable memory, each call leaves that memory to the caller again, as the library's do.
  void by_driver(const Route::Ends& ends) {
    if (upward()) {
      transfer_.pageable() && !queue_.device().buffers_writes()
          ? queue_.write_and_wait(ends.device, ends.host)
          : queue_.write(ends.device, ends.host, nullptr);
    } else {
      transfer_.pageable() ? queue_.read_and_wait(ends.host, ends.device)
                           : queue_.read(ends.host, ends.device, nullptr);
    }
  }

  [[nodiscard]] kernels::Copy copy_of(const Route::Ends& ends) const {
    return upward() ? kernels::Copy{ends.device, ends.host_for_kernel}
                    : kernels::Copy{ends.host_for_kernel, ends.device};
  }

  void by_kernel(const Route::Ends& ends) {
    kernels::copy(queue_, copy_of(ends), {.independent = true});
  }

  // The copy is part of the figure: a mapping alone may move nothing, and would show any speed.
  void by_mapping(const Route::Ends& ends) {
    const auto start = Clock::now();
    std::byte* mapping =
        queue_.map(ends.device, upward() ? device::Access::overwrite : device::Access::read);
    const auto mapped = Clock::now();
    std::memcpy(upward() ? mapping : ends.host, upward() ? ends.host : mapping, transfer_.bytes);
    const auto copied = Clock::now();
    queue_.unmap(ends.device, mapping);
    queue_.finish();
    unmap_seconds.push_back(Seconds(Clock::now() - copied).count());
    map_seconds.push_back(Seconds(mapped - start).count());
  }

  void by_library(const Route::Ends& ends) {
    if (upward()) {
      upload(queue_.view(), ends.device, ends.host, transfer_.bytes);
    } else {
      download(queue_.view(), ends.host, ends.device, transfer_.bytes);
    }
  }

  Route route_;
  device::Queue& queue_;
  const Transfer& transfer_;
};

std::vector<Figure> run(const Case& asked, Bench& bench) {
  const Transfer transfer(asked);
  HostPlacement placement = placement_of(transfer.memory, bench.info());
  if (asked.params.contains("numa")) {
    placement.node = asked.params["numa"];
  }
  check_possible(transfer, bench.info());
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
    return pageable && setting.devices.front().can(Ability::map_buffers);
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
  if (asked.params.at("direction") != "duplex") {
    return {asked};
  }
  std::vector<Case> rows;
  for (const char* part : {"h2d", "d2h", "sum"}) {
    rows.emplace_back(asked).params["part"] = part;
  }
  return rows;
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
