#include "cli/collect.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace linerate::cli {
namespace {

using device::Info;

void ask_backends(Worker& worker, const std::set<Backend>& backends, Inventory& inventory) {
  for (const Backend backend : backends) {
    if (!inventory.answers.contains(backend)) {
      inventory.answers.emplace(backend, worker.discover(backend));
    }
  }
}

// A missing back end is worth a word only where it may be why no GPU is measured.
void tell_problems(const Inventory& inventory, const std::vector<Info>& selected) {
  const bool no_gpu = std::ranges::all_of(selected, &Info::is_cpu);
  for (const auto& [backend, census] : inventory.answers) {
    if (census.broken || (no_gpu && !census.problem.empty())) {
      tell(fmt::format("{}: {}", device::name_of(backend), census.problem));
    }
  }
}

// It records what is amiss first, so that even a run without a device has that.
Inventory take_inventory(Worker& worker, const Selection& selection, measure::Results& results) {
  Inventory inventory;
  ask_backends(worker, selection.backends(), inventory);
  results.bus = selection.survey_bus(inventory);
  for (const auto& [backend, census] : inventory.answers) {
    if (census.broken) {
      results.broken_backends[std::string(device::name_of(backend))] = census.problem;
    }
  }
  return inventory;
}

std::vector<Info> select_devices(Worker& worker, const Selection& selection, Inventory& inventory) {
  try {
    return selection.resolve(inventory);
  } catch (const std::runtime_error&) {
    // So that the message can say what there is.
    ask_backends(worker, {Backend::cuda, Backend::opencl}, inventory);
    return selection.resolve(inventory);
  }
}

void require_usable(const std::vector<Info>& devices) {
  std::string problems;
  for (const Info& info : devices) {
    if (info.problem.empty()) {
      return;
    }
    problems += fmt::format("\n  {}: {}", info.id(), info.problem);
  }
  throw NoDevice("no device could be opened:" + problems);
}

}  // namespace

void collect_devices(Worker& worker, const Selection* selection, measure::Results& results) {
  Inventory inventory = take_inventory(
      worker, selection != nullptr ? *selection : Selection("all", std::nullopt), results);
  const std::vector<Info> devices =
      selection != nullptr ? select_devices(worker, *selection, inventory) : inventory.devices();
  if (devices.empty()) {
    throw NoDevice("no usable device:" + inventory.describe());
  }
  tell_problems(inventory, devices);
  for (const Info& info : devices) {
    results.devices.push_back(worker.open(0, info));
  }
  require_usable(results.devices);
}

std::vector<Info> open_seats(Worker& worker, const Selection& selection, const Plan& plan,
                             Neighbours& neighbours, measure::Results& results) {
  Inventory inventory = take_inventory(worker, selection, results);
  std::vector<Info> seats = select_devices(worker, selection, inventory);
  tell_problems(inventory, seats);
  results.share = neighbours.take_share(seats, plan.timeout);
  plan.check_row_count(seats);
  for (std::size_t seat = 0; seat < seats.size(); ++seat) {
    seats[seat] = worker.open(seat, seats[seat]);
    if (std::ranges::count(results.devices, seats[seat].id(), &Info::id) == 0) {
      results.devices.push_back(seats[seat]);
    }
  }
  if (!results.had_no_share()) {
    require_usable(results.devices);
  }
  return seats;
}

}  // namespace linerate::cli
