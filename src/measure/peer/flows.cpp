#include "measure/peer/flows.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>

#include <fmt/core.h>

#include "kernels/copy.hpp"
#include "measure/device_route.hpp"
#include "measure/harness.hpp"
#include "measure/memory/latency.hpp"
#include "measure/peer/limit.hpp"
#include "measure/peer/peer_memory.hpp"
#include "measure/requirements.hpp"

namespace linerate::measure {
namespace {

using device::PeerAccess;

// A flow, and how it is to run.
struct Leg : Flow {
  Bench* worker = nullptr;
  Bench* visited = nullptr;
  PeerAccess access = PeerAccess::none;  // With none, the host carries the data.
  std::array<device::Connection, 2> connections;

  [[nodiscard]] PeerPath path() const {
    return {&source->info(), &destination->info(), is_direct(access)};
  }
};

Leg plan_leg(const Flow& flow, const PeerCopy& copy) {
  Leg leg{flow, copy.reads ? flow.destination : flow.source,
          copy.reads ? flow.source : flow.destination};
  if (copy.method != "staged") {
    // A driver may carry out a copy from either end, and stages it if that end has no access.
    leg.connections = {leg.worker->device().connect_to(leg.visited->device()),
                       leg.visited->device().connect_to(leg.worker->device())};
    leg.access = leg.connections.front().access;
  }
  if (copy.method == "kernel") {
    require_direct(leg.access, *leg.worker, *leg.visited);
  }
  return leg;
}

Rotation reserve(const std::vector<Leg>& legs, std::uint64_t window_bytes) {
  std::map<Bench*, std::uint64_t> arenas;
  for (const Leg& leg : legs) {
    ++arenas[leg.source];
    ++arenas[leg.destination];
  }
  std::uint64_t in_host = std::ranges::count(legs, PeerAccess::none, &Leg::access);
  std::uint64_t wanted = 1;
  for (const auto& [bench, count] : arenas) {
    bench->free_arenas();
    in_host += bench->info().can(device::Ability::shares_host_memory) ? count : 0;
    wanted =
        std::max(wanted, windows_to_defeat(bench->device_cache_bytes(), {window_bytes, count}));
  }
  for (const auto& [bench, count] : arenas) {
    const Budget room = bench->vacate();
    wanted = windows_that_fit(wanted,
                              {.window_bytes = window_bytes, .tracks = count, .device_alone = true},
                              room, bench->info());
    if (in_host > 0) {
      wanted =
          windows_within(wanted, window_bytes, in_host, room.usable_host_bytes(), "on the host");
    }
  }
  return {window_bytes, wanted};
}

// The memory and the steps of one leg.
class Carrier : Immovable {
 public:
  Carrier(const Leg& leg, const PeerCopy& copy, const Rotation& rotation, const Pattern& pattern)
      : leg_(leg),
        copy_(copy),
        near_(*leg.worker, leg.access, rotation.arena_bytes()),
        far_(*leg.visited, leg.access, rotation.arena_bytes()),
        route_({leg.destination, copy.reads ? near_.for_owner() : far_.for_owner()},
               {leg.source, copy.reads ? far_.for_owner() : near_.for_owner()}, rotation, pattern,
               pattern) {
    far_.admit(*leg.worker);
  }

  /// `next_queue` gives a queue of that bench which no other leg has.
  template <class NextQueue>
  Track track(const NextQueue& next_queue, kernels::CopyTuning tuning) {
    Track track;
    if (leg_.access == PeerAccess::none) {
      // Memory can be pinned for one of them, and a device with no link has no use for that.
      const bool has_link = !leg_.source->info().can(device::Ability::shares_host_memory);
      const Bench& pinner = has_link ? *leg_.source : *leg_.destination;
      staging_.emplace(pinner.device(), placement_of("pinned", pinner.info()), copy_.bytes);
      queue_ = &next_queue(*leg_.destination);
      track = route_.track(*queue_, [this, &down = next_queue(*leg_.source)](const auto& ends) {
        down.read_and_wait(staging_->for_host().data(), ends.source);
        queue_->write_and_wait(ends.destination, staging_->for_host().data());
      });
    } else {
      queue_ = &next_queue(*leg_.worker);
      track = route_.track(*queue_, [this, tuning](const auto& ends) { copy(ends, tuning); });
    }
    track.verify = [this, verify = track.verify] {
      try {
        verify();
      } catch (const WrongData& error) {
        throw WrongData(fmt::format("from {} to {}: {}", leg_.source->info().id(),
                                    leg_.destination->info().id(), error.what()));
      }
    };
    return track;
  }

 private:
  void copy(DeviceRoute::Ends ends, kernels::CopyTuning tuning) {
    DeviceSpan& far_end = copy_.reads ? ends.source : ends.destination;
    far_end = far_.for_visitor(far_end);
    if (copy_.method == "kernel") {
      kernels::copy(*queue_, {ends.destination, ends.source}, tuning);
    } else {
      queue_->copy_with_peer({&leg_.destination->device(), ends.destination},
                             {&leg_.source->device(), ends.source});
    }
  }

  const Leg& leg_;
  const PeerCopy& copy_;
  PeerMemory near_;
  PeerMemory far_;
  DeviceRoute route_;
  std::optional<HostArena> staging_;
  device::Queue* queue_ = nullptr;
};

// A link between GPUs needs all the loads in flight that a GPU can have. The kernels of one device
// share its threads, so that none waits for another to end.
kernels::CopyTuning tuning_for(const Leg& leg, const std::vector<Leg>& legs) {
  constexpr std::ptrdiff_t groups_that_fill_a_unit = 8;
  const auto side_by_side = std::ranges::count(legs, leg.worker, &Leg::worker);
  return {static_cast<unsigned>(std::max(groups_that_fill_a_unit / side_by_side, {1}))};
}

void describe(Figure& figure, std::span<const PeerPath> paths) {
  std::set<std::string> ways;
  for (const PeerPath& path : paths) {
    ways.insert(path.direct ? "direct" : "host");
  }
  figure.extras["path"] = ways.size() == 1 ? *ways.begin() : "mixed";
  figure.extras["same_device"] = std::ranges::any_of(paths, &PeerPath::is_same_device);
}

}  // namespace

std::vector<Figure> measure_flows(const std::vector<Flow>& flows, const PeerCopy& copy) {
  std::vector<Leg> legs(flows.size());
  std::ranges::transform(flows, legs.begin(),
                         [&](const Flow& flow) { return plan_leg(flow, copy); });
  std::vector<PeerPath> paths(legs.size());
  std::ranges::transform(legs, paths.begin(), &Leg::path);
  const Rotation rotation = reserve(legs, copy.bytes);
  const bool host_takes_part = std::ranges::count(legs, PeerAccess::none, &Leg::access) > 0;
  Workload workload{.timer = host_takes_part ? Timer::host : Timer::device,
                    .bytes_per_step = copy.bytes,
                    .cache_resident = flows.front().source->fits_in_device_cache(
                        flows.size() * rotation.touched_bytes())};
  std::map<const Bench*, std::size_t> queues_used;
  const auto next_queue = [&](Bench& bench) -> device::Queue& {
    return bench.queue(queues_used[&bench]++, workload.timer);
  };
  std::deque<Carrier> carriers;
  for (const Leg& leg : legs) {
    workload.tracks.push_back(carriers.emplace_back(leg, copy, rotation, fresh_pattern())
                                  .track(next_queue, tuning_for(leg, legs)));
  }

  std::vector<Figure> figures = measure_bandwidth(workload, flows.front().source->stop_rule());
  for (std::size_t index = 0; index < figures.size(); ++index) {
    const auto covered =
        index < paths.size() ? std::span(paths).subspan(index, 1) : std::span(paths);
    set_limit(figures[index], peer_limit(covered), workload.cache_resident);
    describe(figures[index], covered);
  }
  return figures;
}

Figure measure_peer_latency(Bench& visitor, Bench& owner, std::uint64_t bytes) {
  const Leg leg = plan_leg({&owner, &visitor}, {.method = "kernel", .reads = true});
  owner.make_room_for(1, bytes);
  PeerMemory memory(owner, leg.access, bytes);
  memory.admit(visitor);
  Figure figure = measure_latency(visitor, memory.for_visitor(memory.for_owner()));
  describe(figure, std::array{leg.path()});
  return figure;
}

}  // namespace linerate::measure
