#include "cli/worker.hpp"

#include <algorithm>

#include "cli/service.hpp"
#include "host/allowance.hpp"
#include "report/device_json.hpp"
#include "report/json.hpp"

namespace linerate::cli {
namespace {

using measure::Json;

// Starting a driver can take seconds on a healthy machine, however short a row may be.
constexpr Seconds shortest_start_timeout = std::chrono::seconds(10);

}  // namespace

Json Worker::ask(const Json& request, Seconds timeout) {
  timed_out_ = false;
  try {
    if (!child_) {
      memory_at_start_ = host::available_memory();
      child_.emplace(start_service(topology_, plan_));
    }
    Json reply = Json::parse(child_->ask(report::dump(request, -1), timeout, interrupts_));
    if (reply.contains("error")) {
      throw ChildLost(reply["error"]);
    }
    return reply;
  } catch (const std::runtime_error& error) {
    timed_out_ = dynamic_cast<const ChildTimedOut*>(&error) != nullptr;
    discard();
    throw ChildLost(error.what());
  }
}

void Worker::discard() {
  child_.reset();
  open_seats_.clear();
}

device::Census Worker::discover(Backend backend) {
  try {
    const Json reply =
        ask({{"discover", backend}}, std::max(plan_.timeout, shortest_start_timeout));
    device::Census census{.problem = reply.at("problem"), .broken = reply.at("broken")};
    for (const Json& info : reply.at("devices")) {
      census.devices.push_back(report::device_from_json(info));
    }
    return census;
  } catch (const ChildLost& error) {
    return {.problem = error.what(), .broken = true};
  }
}

device::Info Worker::open(std::size_t seat, device::Info info) {
  try {
    if (info.problem.empty()) {
      info = report::device_from_json(ask({{"open", report::to_json(info)}, {"seat", seat}},
                                          std::max(plan_.timeout, shortest_start_timeout)));
      open_seats_.insert(seat);
    }
  } catch (const ChildLost& error) {
    info.problem = error.what();
  }
  return info;
}

std::optional<device::Health> Worker::read_health(const device::Info& info) {
  if (!info.is_nvidia() || !info.problem.empty()) {
    return std::nullopt;
  }
  try {
    return report::device_from_json(
               ask({{"health", info.pci_address}}, std::max(plan_.timeout, shortest_start_timeout)))
        .health;
  } catch (const ChildLost&) {
    return std::nullopt;
  }
}

std::vector<measure::Row> Worker::run(const measure::Benchmark& benchmark,
                                      const measure::Case& asked) {
  try {
    std::vector<measure::Row> rows;
    for (const Json& reply : ask({{"run", report::to_json(asked)}, {"seats", asked.seats}},
                                 plan_.timeout_for(benchmark, asked))) {
      rows.push_back(report::row_from_json(reply.at("row")));
      rows.back().figure.timeline = timeline_from_json(reply.at("timeline"));
    }
    // What a driver has leaked comes back only with a new process.
    const bool bloated = benchmark.drivers_leak && host::available_memory() < memory_at_start_ / 2;
    if (std::ranges::count(rows, measure::Status::failed, &measure::Row::status) > 0 || bloated) {
      discard();
    }
    return rows;
  } catch (const ChildLost& error) {
    return measure::unmeasured_rows(benchmark, asked, measure::Status::failed, error.what());
  }
}

}  // namespace linerate::cli
