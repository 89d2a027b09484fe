#include "cli/collect.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include <fmt/core.h>

#include "cli/progress.hpp"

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

void ask_all_backends(Worker& worker, Inventory& inventory) {
  ask_backends(worker, {Backend::cuda, Backend::opencl}, inventory);
}

// A missing back end is worth a word only where it may be why no GPU is measured. A broken one is
// always a finding, so that a node whose GPUs are lost does not pass on its CPU.
void report_problems(const Inventory& inventory, const std::vector<Info>& selected,
                     measure::Json& findings) {
  const bool no_gpu = std::ranges::all_of(
      selected, [](const Info& info) { return info.kind == device::Kind::cpu; });
  for (const auto& [backend, census] : inventory.answers) {
    const std::string message = fmt::format("{}: {}", device::name_of(backend), census.problem);
    if (census.broken) {
      findings.push_back({{"level", no_gpu ? "fail" : "warn"}, {"message", message}});
    }
    if (census.broken || (no_gpu && !census.problem.empty())) {
      tell(message);
    }
  }
}

std::vector<Info> select_devices(Worker& worker, const Selection& selection, Inventory& inventory) {
  ask_backends(worker, selection.backends(), inventory);
  try {
    return selection.resolve(inventory);
  } catch (const std::runtime_error&) {
    ask_all_backends(worker, inventory);  // So that the message can say what there is.
    return selection.resolve(inventory);
  }
}

void measure_device(Worker& worker, Info info, const Plan& plan, std::vector<measure::Row>& rows) {
  // A method that always hangs would otherwise cost the whole timeout for each of its rows.
  constexpr int most_hangs_in_a_row = 3;
  const Progress progress;
  for (const Request& request : plan.requests) {
    const std::vector<measure::Case> cases = request.cases_for(info);
    std::map<std::string, int> hangs;
    const auto run = [&](const measure::Case& asked) {
      const auto not_tried = [&](const std::string& why) {
        return measure::unmeasured_rows(*request.benchmark, asked, measure::Status::failed,
                                        "not tried: " + why);
      };
      if (hangs[asked.method] == most_hangs_in_a_row) {
        return not_tried(
            fmt::format("this method timed out {} times in a row", most_hangs_in_a_row));
      }
      if (!worker.has_open(info)) {
        info = worker.open(info);
      }
      if (!info.problem.empty()) {
        return not_tried("the device could not be opened: " + info.problem);
      }
      std::vector<measure::Row> measured = worker.run(*request.benchmark, asked);
      hangs[asked.method] = worker.timed_out() ? hangs[asked.method] + 1 : 0;
      return measured;
    };
    const std::size_t first_row = rows.size();
    const auto add_shares = [&] {
      measure::add_shares_of_copy(*request.benchmark, std::span(rows).subspan(first_row));
    };
    try {
      for (std::size_t index = 0; index < cases.size(); ++index) {
        progress.show(cases[index], index + 1, cases.size());
        std::ranges::move(run(cases[index]), std::back_inserter(rows));
      }
    } catch (const Interrupted&) {
      add_shares();  // Finished rows are still written.
      throw;
    }
    add_shares();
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

void collect_devices(Worker& worker, measure::Results& results) {
  Inventory inventory;
  ask_all_backends(worker, inventory);
  const std::vector<Info> devices = inventory.devices();
  if (devices.empty()) {
    throw NoDevice("no usable device:" + inventory.describe());
  }
  report_problems(inventory, devices, results.findings);
  for (const Info& info : devices) {
    results.devices.push_back(worker.open(info));
  }
  require_usable(results.devices);
}

void collect_rows(Worker& worker, const Selection& selection, const Plan& plan,
                  measure::Results& results) {
  Inventory inventory;
  const std::vector<Info> selected = select_devices(worker, selection, inventory);
  plan.check_row_count(selected);
  report_problems(inventory, selected, results.findings);
  for (const Info& info : selected) {
    measure_device(worker, results.devices.emplace_back(worker.open(info)), plan, results.rows);
  }
  require_usable(results.devices);
}

}  // namespace linerate::cli
