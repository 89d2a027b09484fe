// Whether the run itself went well.

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "measure/statistics.hpp"
#include "report/findings/checks.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/thresholds.hpp"
#include "report/trend_text.hpp"
#include "report/yardsticks.hpp"

namespace linerate::report::checks {
namespace {

using measure::Status;
using RowsByDevice = std::map<std::string, std::vector<const Row*>>;

template <class Predicate>
RowsByDevice rows_where(const Results& results, const Predicate& holds) {
  RowsByDevice groups;
  for (const Row& row : results.rows) {
    if (holds(row)) {
      groups[row.id.device].push_back(&row);
    }
  }
  return groups;
}

std::string name_of_device(const Results& results, const std::string& id) {
  const Info* info = results.device(id);
  if (info != nullptr) {
    return name_of(*info);
  }
  return id == measure::all_devices ? "all devices" : id;
}

Json evidence_of(const std::vector<const Row*>& rows, const Row& example) {
  return {{"rows", rows.size()}, {"row", to_json(example.id)}};
}

// Every verification words its failure so.
bool has_wrong_data(const Row& row) {
  return row.status == Status::failed && (row.reason.find("wrong data") != std::string::npos ||
                                          row.reason.find("wrong count") != std::string::npos);
}

bool judges_a_gpu(const Results& results, const Row& row) {
  const Info* info = is_yardstick(row) ? results.device(row.id.device) : nullptr;
  return info != nullptr && !info->is_cpu();
}

double spread_of(const Row& row) {
  return row.is_ok() && row.bounds()[0] > 0 ? measure::spread(row.figure.value, row.bounds()) : 0;
}

}  // namespace

void wrong_data(const Results& results, Findings& found) {
  for (const auto& [id, rows] : rows_where(results, has_wrong_data)) {
    const Row& first = *rows.front();
    found.push_back(
        {Gravity::fail, id,
         fmt::format("{} gave wrong data in {}. The first is {}: {}", name_of_device(results, id),
                     counted(rows.size(), "row"), report::name_of(first.id), first.reason),
         "Trust no result from this device. Look for driver errors in the kernel's log, "
         "and test the memory of the device and of the host.",
         evidence_of(rows, first)});
  }
  const auto is_unverified = [](const Row& row) { return row.is_ok() && !row.verified; };
  for (const auto& [id, rows] : rows_where(results, is_unverified)) {
    found.push_back({Gravity::fail, id,
                     fmt::format("{} has {} whose data was not found right, such as {}.",
                                 name_of_device(results, id), counted(rows.size(), "figure"),
                                 report::name_of(rows.front()->id)),
                     "Measure again.", evidence_of(rows, *rows.front())});
  }
}

void failed_rows(const Results& results, Findings& found) {
  const auto has_failed = [&](const Row& row) {
    const Info* info = row.status == Status::failed ? results.device(row.id.device) : nullptr;
    return row.status == Status::failed && !has_wrong_data(row) &&
           (info == nullptr || info->problem.empty());
  };
  for (const Info& info : results.devices) {
    if (!info.problem.empty()) {
      found.push_back({Gravity::fail, info.id(),
                       fmt::format("{} could not be opened: {}", name_of(info), info.problem),
                       "Look for driver errors in the kernel's log, and for a process that holds "
                       "the device exclusively."});
    }
  }
  for (const auto& [id, rows] : rows_where(results, has_failed)) {
    const Row& first = *rows.front();
    found.push_back(
        {Gravity::fail, id,
         fmt::format("{} failed {}. The first is {}: {}", name_of_device(results, id),
                     counted(rows.size(), "row"), report::name_of(first.id), first.reason),
         fmt::format("Run `linerate {}` alone, and look for driver errors in the "
                     "kernel's log.",
                     first.id.benchmark),
         evidence_of(rows, first)});
  }
}

void incomplete(const Results& results, Findings& found) {
  const char* see_reasons =
      "Each skipped row gives its reason. `linerate devices` says what the drivers answer.";
  const auto was_tried = [](const Row& row) { return row.status != Status::skipped; };
  if (!results.complete) {
    const bool soaked = !results.rows.empty() && results.rows.back().extra("rounds").is_number();
    found.push_back({Gravity::warn, "",
                     soaked ? "The soak was interrupted before its time was up."
                            : "The run was interrupted; rows that had not finished are missing.",
                     "Run it again to the end."});
  } else if (std::ranges::none_of(results.rows, was_tried)) {
    if (!results.lists_devices() && !results.had_no_share()) {
      found.push_back(
          {Gravity::fail, "", "There is nothing to judge: no row could be measured.", see_reasons});
    }
  } else {
    const RowsByDevice tried = rows_where(results, was_tried);
    for (const auto& [id, rows] : rows_where(results, std::not_fn(was_tried))) {
      if (!tried.contains(id) && results.device(id) != nullptr) {
        found.push_back({Gravity::warn, id,
                         fmt::format("Every row of {} was skipped. The first: {}",
                                     name_of_device(results, id), rows.front()->reason),
                         see_reasons, evidence_of(rows, *rows.front())});
      }
    }
  }
}

void noise(const Results& results, Findings& found) {
  const auto add = [&](Gravity level, const std::string& id, const std::vector<const Row*>& rows) {
    const Row& worst = *std::ranges::max(rows, {}, [](const Row* row) { return spread_of(*row); });
    found.push_back(
        {level, id,
         fmt::format("{} too noisy to judge. On {}, {} is {}, or anywhere from {} to {}.",
                     rows.size() == 1 ? "1 figure is" : counted(rows.size(), "figure") + " are",
                     name_of_device(results, worst.id.device), report::name_of(worst.id),
                     figure_of(worst), format_figure(worst.bounds()[0]),
                     format_figure(worst.bounds()[1])),
         "Measure on an idle host, or raise --max-time.", evidence_of(rows, worst)});
  };
  RowsByDevice of_hardware;
  std::vector<const Row*> others;
  for (const Row& row : results.rows) {
    if (spread_of(row) > threshold::widest_judged_spread && judges_a_gpu(results, row)) {
      of_hardware[row.id.device].push_back(&row);
    } else if (spread_of(row) > threshold::widest_useful_spread) {
      others.push_back(&row);
    }
  }
  for (const auto& [id, rows] : of_hardware) {
    add(Gravity::warn, id, rows);
  }
  if (!others.empty()) {
    add(Gravity::note, "", others);
  }
}

void implausible(const Results& results, Findings& found) {
  const auto is_above_limit = [](const Row& row) {
    return row.is_ok() && row.figure.limit && row.figure.value > row.figure.limit &&
           (row.extra("implausible") == true || is_yardstick(row));
  };
  for (const auto& [id, rows] : rows_where(results, is_above_limit)) {
    const Row& first = *rows.front();
    found.push_back(
        {Gravity::warn, id,
         fmt::format("{} has {} above the hardware's limit. {} is {}, or {}.",
                     name_of_device(results, id), counted(rows.size(), "figure"),
                     report::name_of(first.id), figure_of(first), share_of_limit_text(first)),
         "The limit is probably misreported, as virtual machines do with links. "
         "Check it on the physical host.",
         evidence_of(rows, first)});
  }
}

void ranks(const Results& results, Findings& found) {
  if (const auto& share = results.share) {
    if (share->silent_ranks > 0) {
      found.push_back({Gravity::warn,
                       "",
                       fmt::format("{} on this host did not answer, so a device may have gone "
                                   "unmeasured, or been measured twice.",
                                   counted(share->silent_ranks, "other rank")),
                       "Start one rank on each node.",
                       {{"silent_ranks", share->silent_ranks}}});
    }
    const std::string left =
        share->left_to_others.empty()
            ? ""
            : fmt::format(", and left {} to the others", fmt::join(share->left_to_others, ", "));
    found.push_back(
        {Gravity::note,
         "",
         fmt::format("Rank {} is one of {} on this host. It took {}{}. Not measured: `peer` and "
                     "`concurrent` between devices of different ranks.",
                     share->rank, share->ranks_on_host, counted(results.devices.size(), "device"),
                     left),
         "Start one rank on each node. Ranks run at the same time, and can slow each other.",
         {{"left_to_others", share->left_to_others}}});
  }
}

void trends(const Results& results, Findings& found) {
  std::size_t others = 0;
  for (const Trend& trend : find_trends(results.rows)) {
    const Row& row = *trend.row;
    const bool slowed =
        trend.drift && row.speed_of(trend.drift->last) < row.speed_of(trend.drift->first);
    if ((slowed || !trend.dips.empty()) && judges_a_gpu(results, row)) {
      found.push_back(
          {Gravity::warn, row.id.device,
           fmt::format("{}: {} {}.", name_of_device(results, row.id.device),
                       report::name_of(row.id),
                       slowed ? describe(*trend.drift, row) : describe(trend.dips, row)),
           "Set these times, which count from the start, beside the GPU's temperature, the "
           "kernel's log and other work on the host.",
           to_json(trend)});
    } else {
      ++others;
    }
  }
  if (others > 0) {
    found.push_back(
        {Gravity::note,
         "",
         fmt::format("The soak shows drift or dips in {}.", counted(others, "figure")),
         "Figures that the host paces follow its load. The table and the JSON have the times.",
         {{"rows", others}}});
  }
}

}  // namespace linerate::report::checks
