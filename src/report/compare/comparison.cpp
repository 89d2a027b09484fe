#include "report/compare/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include <fmt/core.h>

#include "measure/statistics.hpp"
#include "report/compare/row_keys.hpp"
#include "report/device_json.hpp"
#include "report/thresholds.hpp"
#include "report/yardsticks.hpp"

namespace linerate::report {
namespace {

using device::Info;
using measure::Json;
using measure::Results;
using measure::Row;
using Counterparts = std::vector<const Info*>;

// Objects are opened one level, which is as deep as a host or a device goes.
std::map<std::string, Json> flatten(const Json& object) {
  std::map<std::string, Json> flat;
  for (const auto& [key, value] : object.items()) {
    if (!value.is_object()) {
      flat[key] = value;
      continue;
    }
    for (const auto& [inner, inner_value] : value.items()) {
      flat[fmt::format("{}.{}", key, inner)] = inner_value;
    }
  }
  return flat;
}

void add_differences(std::vector<Difference>& found, const std::string& prefix, const Json& before,
                     const Json& after) {
  std::map<std::string, Json> old_fields = flatten(before);
  std::map<std::string, Json> new_fields = flatten(after);
  for (const auto& [key, value] : new_fields) {
    old_fields[key];
  }
  for (const auto& [key, value] : old_fields) {
    const Json& now = new_fields[key];
    // That one file has no word on a GPU's health, and the other a clean bill, is no difference.
    const auto is_nothing = [&key = key](const Json& any) {
      return any.empty() || (key.starts_with("health") && any == 0);
    };
    if (value != now && !(is_nothing(value) && is_nothing(now)) && key != "host.time") {
      found.push_back({prefix + key, value, now});
    }
  }
}

std::vector<Difference> differences_of(const Results& before, const Results& after,
                                       const Counterparts& counterparts) {
  const auto set_up = [](const Results& results) {
    return Json{{"linerate", results.version},
                {"complete", results.complete},
                {"host", results.host},
                {"sampling", results.extras.value("sampling", Json())}};
  };
  std::vector<Difference> found;
  add_differences(found, "", set_up(before), set_up(after));
  for (std::size_t at = 0; at < before.devices.size(); ++at) {
    const Info& info = before.devices[at];
    if (counterparts[at] != nullptr) {
      add_differences(found, info.id() + " ", to_json(info), to_json(*counterparts[at]));
    } else {
      found.push_back({info.id(), info.name, nullptr});
    }
  }
  for (const Info& info : after.devices) {
    if (std::ranges::count(counterparts, &info) == 0) {
      found.push_back({info.id(), nullptr, info.name});
    }
  }
  return found;
}

std::vector<Match> match_rows(const Results& before, const Results& after,
                              const Counterparts& counterparts) {
  std::map<std::string, std::string> old_names;
  std::map<std::string, std::string> new_names;
  for (const Info& info : after.devices) {
    new_names[info.id()] = "new " + info.id();
  }
  for (std::size_t at = 0; at < before.devices.size(); ++at) {
    const std::string id = before.devices[at].id();
    old_names[id] = counterparts[at] != nullptr ? new_names[counterparts[at]->id()] : "old " + id;
  }
  const auto keys_of = [](const Results& results, const std::map<std::string, std::string>& names) {
    return row_keys(results.rows, [&](const std::string& id, const Row&) {
      return names.contains(id) ? names.at(id) : id;
    });
  };

  // A set may have the same transfer twice, and those are matched in their order.
  std::multimap<std::string, const Row*> unmatched;
  for (auto row = after.rows.begin(); std::string& key : keys_of(after, new_names)) {
    unmatched.emplace(std::move(key), &*row++);
  }
  std::vector<Match> matches;
  for (auto row = before.rows.begin(); const std::string& key : keys_of(before, old_names)) {
    Match& match = matches.emplace_back(Match{.before = &*row++});
    if (const auto found = unmatched.lower_bound(key);
        found != unmatched.end() && found->first == key) {
      match.after = unmatched.extract(found).mapped();
    }
  }
  std::set<const Row*> added;  // In the order of the file.
  for (const auto& [key, row] : unmatched) {
    added.insert(row);
  }
  for (const Row* row : added) {
    matches.push_back({.after = row});
  }
  return matches;
}

double width_of(const Row& row) {
  const auto [low, high] = row.bounds();
  return low > 0 ? high / low - 1 : 0;
}

bool runs_on_cpu(const Row& row, const Comparison& comparison) {
  const Info* info = comparison.before.results->device(row.id.device);
  return info != nullptr && info->is_cpu();
}

// Other work on a host comes and goes over seconds, which one figure's interval cannot see. Both
// the scatter of the changes and the width of the intervals measure it. The lesser counts, so that
// neither real changes in many rows nor one noisy run can hide a regression.
double unrest_of(const std::vector<Match>& matches) {
  std::vector<double> changes;
  std::vector<double> widths;
  for (const Match& match : matches) {
    if (match.has_figures() && is_paced_by_host(match.row()) && match.before->figure.interval &&
        match.after->figure.interval && match.before->bounds()[0] > 0 &&
        match.after->bounds()[0] > 0) {
      changes.push_back(std::log1p(match.difference()));
      widths.push_back(std::max(width_of(*match.before), width_of(*match.after)));
    }
  }
  if (changes.size() < threshold::fewest_rows_for_unrest) {
    return 0;
  }
  return std::min(measure::median_deviation(changes, measure::percentile(changes, 50)),
                  measure::percentile(widths, 50));
}

Change change_of_figures(const Row& before, const Row& after, double needed, double threshold) {
  if (before.figure.value == after.figure.value &&
      before.figure.interval == after.figure.interval) {
    return Change::same;
  }
  if (!before.figure.interval || !after.figure.interval) {
    return Change::unclear;
  }
  const auto [old_low, old_high] = before.bounds();
  const auto [new_low, new_high] = after.bounds();
  const bool fell = new_high <= (1 - needed) * old_low;
  if (fell || new_low >= (1 + needed) * old_high) {
    return fell == (before.better == "lower") ? Change::faster : Change::slower;
  }
  return new_low > (1 - threshold) * old_high && new_high < (1 + threshold) * old_low
             ? Change::same
             : Change::unclear;
}

double allowance_for(const Row& before, const Row& after, const Comparison& comparison) {
  if (before.extra("timed_copies") != after.extra("timed_copies")) {
    return threshold::largest_allowance;  // A driver's rate changes with the length of a list.
  }
  const double allowance =
      std::min(threshold::times_the_unrest * comparison.unrest, threshold::largest_allowance);
  if (runs_on_cpu(before, comparison)) {
    return allowance;
  }
  if (is_large_pinned_transfer(before)) {
    // These often stay steady on a busy host, and where they do not, their own intervals show it.
    return std::min(allowance,
                    std::max(threshold::pinned_allowance, width_of(before) + width_of(after)));
  }
  return is_paced_by_host(before) ? allowance : 0;
}

void judge(Match& match, const Comparison& comparison) {
  const Row* before = match.before;
  const Row* after = match.after;
  if (before == nullptr || after == nullptr) {
    match.change = before == nullptr ? Change::added : Change::missing;
  } else if (!after->is_ok() || (before->verified && !after->verified)) {
    match.change = after->status == measure::Status::skipped ? Change::skipped : Change::failed;
  } else if (!before->is_ok()) {
    match.change = Change::recovered;
  } else {
    match.needed = comparison.threshold + allowance_for(*before, *after, comparison);
    match.change = change_of_figures(*before, *after, match.needed, comparison.threshold);
  }
}

Comparison compare(const Side& before, const Side& after, const Counterparts& counterparts,
                   double threshold) {
  Comparison comparison{
      .before = before,
      .after = after,
      .threshold = threshold,
      .differences = differences_of(*before.results, *after.results, counterparts),
      .matches = match_rows(*before.results, *after.results, counterparts)};
  comparison.unrest = unrest_of(comparison.matches);
  for (Match& match : comparison.matches) {
    judge(match, comparison);
  }
  return comparison;
}

}  // namespace

std::size_t Comparison::compared() const {
  return static_cast<std::size_t>(std::ranges::count_if(matches, &Match::has_figures));
}

std::size_t Comparison::regressions() const {
  return static_cast<std::size_t>(std::ranges::count_if(matches, &Match::is_regression));
}

Counterparts match_devices(const Results& before, const Results& after) {
  using Rule = bool (*)(const Info&, const Info&);
  constexpr auto rules = std::to_array<Rule>(
      {[](const Info& a, const Info& b) {
         return a.backend == b.backend && !a.uuid.empty() && a.uuid == b.uuid;
       },
       [](const Info& a, const Info& b) { return a.backend == b.backend && a.name == b.name; },
       [](const Info& a, const Info& b) { return a.name == b.name; }});
  Counterparts counterparts(before.devices.size());
  std::set<const Info*> taken;
  for (const Rule are_alike : rules) {
    for (std::size_t at = 0; at < counterparts.size(); ++at) {
      for (const Info& info : after.devices) {
        if (counterparts[at] == nullptr && are_alike(before.devices[at], info) &&
            taken.insert(&info).second) {
          counterparts[at] = &info;
        }
      }
    }
  }
  return counterparts;
}

Comparison compare_runs(const Side& before, const Side& after, double threshold) {
  return compare(before, after, match_devices(*before.results, *after.results), threshold);
}

Comparison compare_devices(const Side& before, const Side& after, double threshold) {
  return compare(before, after, {&after.results->devices.front()}, threshold);
}

Results part_of(const Results& results, const Info& info) {
  Results part = results;
  part.devices = {info};
  std::erase_if(part.rows, [id = info.id()](const Row& row) {
    return row.id.device != id || row.spans_devices();
  });
  return part;
}

}  // namespace linerate::report
