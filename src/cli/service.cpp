#include "cli/service.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "benchmarks/benchmarks.hpp"
#include "device/backends.hpp"
#include "device/nvml.hpp"
#include "host/allowance.hpp"
#include "measure/bench.hpp"
#include "report/device_json.hpp"
#include "report/json.hpp"

namespace linerate::cli {
namespace {

using measure::Json;

Json encode(const std::vector<Activity>& timeline) {
  Json list = Json::array();
  for (const auto& [kind, device, pass, chunk, bytes, start, duration] : timeline) {
    list.push_back({kind, device, pass, chunk, bytes, start.count(), duration.count()});
  }
  return list;
}

class Service {
 public:
  Service(const measure::Topology& topology, const Plan& plan)
      : topology_(&topology), plan_(&plan) {}

  std::string operator()(const std::string& line) {
    try {
      return report::dump(answer(Json::parse(line)), -1);
    } catch (const std::exception& error) {
      return report::dump({{"error", error.what()}}, -1);
    }
  }

 private:
  Json answer(Json request) {
    Json list = Json::array();
    if (request.contains("discover")) {
      const device::Census census = device::discover(request["discover"]);
      for (const device::Info& info : census.devices) {
        list.push_back(report::to_json(info));
      }
      return {{"devices", list}, {"problem", census.problem}, {"broken", census.broken}};
    }
    if (request.contains("health")) {
      return report::to_json(device::Info{.health = device::nvml::health(request["health"])});
    }
    if (request.contains("open")) {
      const std::size_t seat = request.at("seat");
      benches_.erase(seat);
      const auto bench = std::make_shared<measure::Bench>(
          report::device_from_json(request["open"]), *topology_, plan_->rule, plan_->recording);
      benches_.emplace(seat, bench);
      return report::to_json(bench->info());
    }
    measure::Case asked = report::case_from_json(request.at("run"));
    request.at("seats").get_to(asked.seats);
    const measure::Benchmark& benchmark = benchmarks::named(asked.benchmark);
    for (const measure::Row& row :
         measure::measure_rows(benchmark, asked, turn_to(asked.seats, benchmark))) {
      list.push_back({{"row", report::to_json(row)}, {"timeline", encode(row.figure.timeline)}});
    }
    return list;
  }

  // Where cases span devices, the others' arenas will soon be needed again, and stay while memory
  // is plentiful.
  std::vector<measure::Bench*> turn_to(const std::vector<std::size_t>& seats,
                                       const measure::Benchmark& benchmark) {
    constexpr std::uint64_t plenty = 4;
    std::uint64_t kept = 0;
    for (const auto& [seat, bench] : benches_) {
      if (std::ranges::count(seats, seat) == 0) {
        kept += bench->host_arena_bytes();
        if (!benchmark.spans_devices() || plenty * kept > host::available_memory()) {
          bench->free_arenas();
        }
      }
    }
    std::vector<measure::Bench*> benches(seats.size());
    std::ranges::transform(seats, benches.begin(),
                           [&](std::size_t seat) { return benches_.at(seat).get(); });
    topology_->move_thread_to(benches.front()->info().numa_node);
    return benches;
  }

  const measure::Topology* topology_;
  const Plan* plan_;
  // By seat. Shared, because a std::function must be copyable.
  std::map<std::size_t, std::shared_ptr<measure::Bench>> benches_;
};

}  // namespace

std::function<std::string(const std::string&)> start_service(const measure::Topology& topology,
                                                             const Plan& plan) {
  return Service(topology, plan);
}

std::vector<Activity> timeline_from_json(const Json& list) {
  using std::chrono::nanoseconds;
  std::vector<Activity> timeline;
  for (const Json& one : list) {
    timeline.push_back({one[0], one[1], one[2], one[3], one[4],
                        nanoseconds(one[5].get<std::int64_t>()),
                        nanoseconds(one[6].get<std::int64_t>())});
  }
  return timeline;
}

}  // namespace linerate::cli
