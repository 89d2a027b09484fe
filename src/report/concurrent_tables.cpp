#include "report/concurrent_tables.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include <fmt/format.h>

#include "report/contention.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/marks.hpp"
#include "report/matrix.hpp"

namespace linerate::report {
namespace {

using measure::Row;

std::string param(const Row& row, const char* key) {
  return plain(row.id.params.value(key, Json()));
}

// With only the labels that tell the rows of one table apart.
Rows without_set(const Rows& set) {
  Rows rows = labelled_by_device(set);
  for (Row& row : rows) {
    row.id.method.clear();
    for (const char* key : {"set", "streams", "index"}) {
      row.id.params.erase(key);
    }
  }
  return rows;
}

std::string set_table(const Rows& set) {
  Rows rows = without_set(set);
  for (Row& row : rows) {
    if (const Json& bytes = row.extra("total_bytes"); !bytes.is_null()) {
      row.id.params["bytes"] = bytes;
    }
  }
  const Row& total = set.back();
  std::string note;
  if (const Json& summed = total.extra("summed_seconds"); !summed.is_null()) {
    note = fmt::format("Summed time {}; elapsed time {}, from the first start to the last end.",
                       duration_text(summed), duration_text(total.extra("elapsed_seconds")));
  }
  return wrap(" ", fmt::format("streams {}:", param(total, "streams"))) + figure_table(rows) +
         (note.empty() ? "" : wrap("  ", note));
}

// Devices are grouped with all that they slow or are slowed by.
std::string verdict_on(const std::vector<Contention>& pairs,
                       const std::vector<std::string>& devices) {
  std::map<std::string, std::set<std::string>> group_of;
  for (const Contention& pair : pairs) {
    if (pair.is_slowed()) {
      std::set<std::string> joined{pair.device, pair.peer};
      joined.merge(group_of[pair.device]);
      joined.merge(group_of[pair.peer]);
      for (const std::string& member : joined) {
        group_of[member] = joined;
      }
    }
  }
  std::vector<std::string> groups;
  for (const std::string& device : devices) {
    std::vector<std::string> members;
    std::ranges::copy_if(devices, std::back_inserter(members),
                         [&](const std::string& one) { return group_of[device].contains(one); });
    if (!members.empty() && members.front() == device) {
      groups.push_back(fmt::format("{}{}", fmt::join(members, ", "),
                                   members.size() == 1 ? " against itself" : ""));
    }
  }
  if (groups.empty()) {
    return pairs.empty() ? "" : wrap("  ", "No device slows another.");
  }
  return wrap("  ", fmt::format("These slow each other, as devices behind one switch do: {}.",
                                fmt::join(groups, "; ")));
}

// For one direction.
std::string pair_table(const Rows& rows) {
  Matrix matrix("device");
  std::vector<std::string> devices;
  for (const Row& row : rows) {
    if (param(row, "peer").empty() && std::ranges::count(devices, row.id.device) == 0) {
      devices.push_back(row.id.device);
      matrix.set(row.id.device, "alone", row);
      matrix.add_column(row.id.device);
    }
  }
  std::map<std::pair<std::string, std::string>, std::string> signs;
  for (const Row& row : rows) {
    signs[{row.id.device, param(row, "peer")}] = signs_of(row);
    if (row.status != measure::Status::ok && !param(row, "peer").empty()) {
      matrix.set(row.id.device, param(row, "peer"), row);
    }
  }
  // A device that is its own peer has two shares for one cell, and the lesser is shown.
  std::vector<Contention> pairs = find_contention(rows);
  std::ranges::sort(pairs, std::greater{}, &Contention::share_of_alone);
  for (const Contention& pair : pairs) {
    matrix.set(pair.device, pair.peer, fmt::format("{:.0f}%", 100 * pair.share_of_alone),
               signs[{pair.device, pair.peer}]);
  }
  return wrap(" ", fmt::format("{} alone; and beside each other device, its time alone over its "
                               "time from their common start:",
                               param(rows.front(), "direction"))) +
         matrix.render() + verdict_on(pairs, devices) + matrix_notes(without_set(rows));
}

}  // namespace

std::string concurrent_tables(const Rows& rows) {
  Rows sets;
  Rows pairs;
  for (const Row& row : rows) {
    if (!row.id.params.contains("peer")) {
      sets.push_back(row);
    } else if (row.id.device != measure::all_devices) {
      pairs.push_back(row);
    }
  }
  std::vector<std::string> tables;
  for (const Rows& set :
       group_by(sets, [](const Row& row) { return param(row, "streams") + param(row, "set"); })) {
    tables.push_back(set_table(set));
  }
  for (const Rows& group :
       group_by(pairs, [](const Row& row) { return param(row, "direction"); })) {
    tables.push_back(pair_table(group));
  }
  return fmt::format("{}", fmt::join(tables, "\n"));
}

}  // namespace linerate::report
