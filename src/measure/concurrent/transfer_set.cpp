#include "measure/concurrent/transfer_set.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include <fmt/core.h>

#include "host/allowance.hpp"
#include "measure/harness.hpp"
#include "measure/requirements.hpp"
#include "measure/route.hpp"
#include "measure/start_line.hpp"

namespace linerate::measure {
namespace {

// Counting the arenas that could be given up.
std::uint64_t host_room(Benches benches) {
  Budget budget{.host_bytes = host::available_memory()};
  for (const Bench* bench : benches) {
    budget.host_bytes += bench->host_arena_bytes();
  }
  return budget.usable_host_bytes();
}

class TransferSet {
 public:
  TransferSet(const std::vector<SetTransfer>& transfers, Streams streams, Benches benches)
      : transfers_(transfers),
        streams_(streams),
        benches_(benches),
        wrong_(transfers.size()),
        ends_(transfers.size()) {
    const std::uint64_t windows = reserve();
    std::vector<std::size_t> arenas_used(benches.size());
    for (const SetTransfer& transfer : transfers) {
      add_track(transfer, arenas_used[transfer.bench]++, {transfer.bytes, windows});
    }
  }

  std::vector<Figure> measure() {
    const auto drains = drains_for(tracks_);
    round();
    std::vector<Lap> shown;
    const auto take_samples = [&] {
      auto estimates = sample([&](std::uint64_t /*steps*/) { return sample_round(); }, 1, rule());
      shown = laps_;
      return estimates;
    };
    const std::vector<Estimate> times = sample_verified(tracks_, take_samples, [&] { round(); });

    std::vector<Figure> figures;
    for (std::size_t index = 0; index < transfers_.size(); ++index) {
      const SetTransfer& transfer = transfers_[index];
      Figure& figure = figures.emplace_back(
          figure_of(times[index], transfer.bytes, benches_[transfer.bench]->info().link.limit));
      figure.extras["end_seconds"] = estimate_median(ends_[index]).median;
      figure.extras["host_numa_nodes"] = host_nodes_[index];
      figure.wrong = wrong_[index];
      if (benches_.front()->recording().trace) {
        figure.timeline = {activity_of(index, shown[index])};
      }
    }
    figures.push_back(total_of(times));
    return figures;
  }

 private:
  [[nodiscard]] const StopRule& rule() const { return benches_.front()->stop_rule(); }

  [[nodiscard]] bool takes_turns() const {
    return streams_ == Streams::only_one && benches_.size() > 1;
  }

  [[nodiscard]] std::string name_of(const SetTransfer& transfer) const {
    return fmt::format("the {} of {} on {}", transfer.direction, format_size(transfer.bytes),
                       benches_[transfer.bench]->info().id());
  }

  // All transfers rotate in step, and together they pass the cache.
  std::uint64_t reserve() {
    std::vector<std::vector<Need>> needs(benches_.size());
    std::uint64_t round_bytes = 0;
    std::uint64_t cache_bytes = 0;
    for (const SetTransfer& transfer : transfers_) {
      const Bench& bench = *benches_[transfer.bench];
      needs[transfer.bench].push_back(
          {placement_of(transfer.memory, bench.info()), transfer.bytes});
      round_bytes = std::min(largest_size, round_bytes + Rotation::stride_for(transfer.bytes));
      cache_bytes = std::max(cache_bytes, bench.cache_bytes());
    }
    // Before any of it is pinned, since each bench sees only its own part.
    std::uint64_t windows =
        windows_within(windows_to_defeat(cache_bytes, {.window_bytes = round_bytes}), round_bytes,
                       1, host_room(benches_), "on the host");
    for (std::size_t bench = 0; bench < benches_.size(); ++bench) {
      windows = benches_[bench]->reserve(needs[bench], windows);
    }
    cache_resident_ = windows * round_bytes <= cache_bytes;
    return windows;
  }

  void add_track(const SetTransfer& transfer, std::size_t arena, const Rotation& rotation) {
    Bench& bench = *benches_[transfer.bench];
    const bool upward = transfer.direction == "h2d";
    const Pattern pattern = fresh_pattern();
    Route& route = routes_.emplace_back(bench, arena, rotation,
                                        upward ? Direction::to_device : Direction::to_host, false,
                                        pattern, pattern);
    device::Queue& queue =
        bench.queue(streams_ == Streams::per_transfer ? arena : 0, Timer::device);
    tracks_.push_back(route.track(queue, [this, &queue, &transfer,
                                          upward](const Route::Ends& ends) {
      try {
        upward ? queue.write(ends.device, ends.host, nullptr)
               : queue.read(ends.host, ends.device, nullptr);
      } catch (const DeviceError& error) {
        throw DeviceError(fmt::format("in {}, {}", name_of(transfer), error.what()), error.code());
      }
    }));
    // Wrong data fails this transfer, and the others keep their figures.
    tracks_.back().verify = [&wrong = wrong_[tracks_.size() - 1], verify = tracks_.back().verify] {
      try {
        verify();
      } catch (const WrongData& error) {
        wrong = error.what();
      }
    };
    host_nodes_.push_back(bench.arenas(arena).host_nodes);
  }

  void round() { laps_ = takes_turns() ? StartLine::relay(tracks_) : start_line_.race(tracks_, 1); }

  // The time of each transfer, then their sum, then the window.
  std::vector<Seconds> sample_round() {
    round();
    std::vector<Seconds> times;
    Seconds summed{};
    for (const Lap& lap : laps_) {
      ends_[times.size()].push_back(lap.end.count());
      summed += times.emplace_back(lap.end - lap.start);
    }
    times.push_back(summed);
    times.push_back(std::ranges::max(laps_, {}, &Lap::end).end);
    return times;
  }

  [[nodiscard]] Figure figure_of(const Estimate& time, std::uint64_t bytes,
                                 std::optional<double> limit) const {
    Figure figure = to_rate(time, gigabytes_per_second(static_cast<double>(bytes), Seconds(1)),
                            Timer::device, rule());
    figure.extras["cache_resident"] = cache_resident_;
    set_limit(figure, limit, cache_resident_);
    return figure;
  }

  [[nodiscard]] Activity activity_of(std::size_t index, const Lap& lap) const {
    using std::chrono::nanoseconds;
    const SetTransfer& transfer = transfers_[index];
    return {.kind = transfer.direction == "h2d" ? Activity::Kind::upload : Activity::Kind::download,
            .chunk = index,
            .bytes = transfer.bytes,
            .start = std::chrono::round<nanoseconds>(lap.start),
            .duration = std::chrono::round<nanoseconds>(lap.end - lap.start)};
  }

  // Each direction of each link that can be busy at the same time as the others.
  [[nodiscard]] std::optional<double> total_limit() const {
    std::map<std::string, double> lanes;
    for (const SetTransfer& transfer : transfers_) {
      const device::Info& info = benches_[transfer.bench]->info();
      if (!info.link.limit) {
        return std::nullopt;
      }
      const std::map<Streams, std::string> names{
          {Streams::per_transfer, info.link_id() + transfer.direction},
          {Streams::per_device, std::to_string(transfer.bench)},
          {Streams::only_one, ""}};
      double& lane = lanes[names.at(streams_)];
      lane = std::max(lane, *info.link.limit);
    }
    double total = 0;
    for (const auto& [name, limit] : lanes) {
      total += limit;
    }
    return total;
  }

  [[nodiscard]] Figure total_of(const std::vector<Estimate>& times) const {
    std::uint64_t bytes = 0;
    for (const SetTransfer& transfer : transfers_) {
      bytes += transfer.bytes;
    }
    Figure total = figure_of(times.back(), bytes, total_limit());
    total.extras.update(
        {{"total_bytes", bytes},
         {"summed_seconds", times[transfers_.size()].median},
         {"elapsed_seconds", times.back().median},
         {"released_together", takes_turns() ? Json() : Json(start_line_.has_gates())}});
    const auto wrong = std::ranges::find_if_not(wrong_, &std::string::empty);
    if (wrong != wrong_.end()) {
      total.wrong = name_of(transfers_[wrong - wrong_.begin()]) + " had wrong data";
    }
    return total;
  }

  const std::vector<SetTransfer>& transfers_;
  Streams streams_;
  Benches benches_;
  bool cache_resident_ = false;
  std::deque<Route> routes_;
  std::vector<Track> tracks_;
  std::vector<std::vector<unsigned>> host_nodes_;
  std::vector<std::string> wrong_;
  std::vector<std::vector<double>> ends_;  // Of each transfer, in each sample.
  StartLine start_line_;
  std::vector<Lap> laps_;  // Of the latest round.
};

}  // namespace

std::vector<Figure> measure_set(const std::vector<SetTransfer>& transfers, Streams streams,
                                Benches benches) {
  return TransferSet(transfers, streams, benches).measure();
}

}  // namespace linerate::measure
