#include "report/table.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "report/break_even.hpp"
#include "report/chunk_tables.hpp"
#include "report/concurrent_tables.hpp"
#include "report/device_list.hpp"
#include "report/figure_table.hpp"
#include "report/findings/findings.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"
#include "report/memory_table.hpp"
#include "report/peer_tables.hpp"
#include "report/trend_text.hpp"

namespace linerate::report {
namespace {

using measure::Row;

std::string counts_text(const std::string& counts) {
  if (counts == "read+written") {
    return "bytes read plus bytes written";
  }
  if (counts == "launches" || counts == "tasks") {
    return "only children that ran are counted";
  }
  return counts == "payload" ? "payload counted once" : "counts " + counts;
}

// It names each unit that the rows have.
std::string benchmark_heading(const Rows& rows) {
  static const std::map<std::string, const char*> units{{"GB/s", " (10^9 bytes a second)"},
                                                        {"M/s", " (millions a second)"}};
  std::vector<std::string> measures;
  for (const Rows& of_unit : group_by(rows, [](const Row& row) { return row.unit; })) {
    const Row& row = of_unit.front();
    measures.push_back(row.counts == "loads"
                           ? fmt::format("latency in {} for each load", row.unit)
                           : fmt::format("in {}{}; {}", row.unit,
                                         units.contains(row.unit) ? units.at(row.unit) : "",
                                         counts_text(row.counts)));
  }
  return wrap("", fmt::format("{}, {}", rows.front().id.benchmark, fmt::join(measures, "; ")));
}

std::string host_heading(const measure::Results& results) {
  std::string text = fmt::format("linerate {} on {}", results.version, results.host_name());
  for (const auto& [field, suffix] :
       {std::pair{"cpu", ""}, {"usable_cpus", " CPUs"}, {"system", ""}}) {
    if (const std::string value = plain(results.host.value(field, Json())); !value.empty()) {
      text += fmt::format(", {}{}", value, suffix);
    }
  }
  return wrap("", text);
}

std::string tables_of(const Rows& rows, const measure::Results& results) {
  const std::string& benchmark = rows.front().id.benchmark;
  if (benchmark == "memory") {
    return memory_table(rows, results.devices);
  }
  if (rows.front().spans_devices()) {
    return benchmark == "peer" ? peer_tables(rows) : concurrent_tables(rows);
  }
  return figure_table(rows) + sweep_table(rows) + best_chunk_table(rows) +
         chunk_sample_tables(rows) + break_even_table(rows);
}

std::string benchmark_tables(const Rows& rows, const measure::Results& results) {
  std::string text;
  for (const Rows& group : group_by(rows, [](const Row& row) { return row.id.benchmark; })) {
    text += "\n" + benchmark_heading(group) + tables_of(group, results);
  }
  return text;
}

}  // namespace

// Each device with its own rows, and then what devices do together.
std::string table(const measure::Results& results) {
  if (results.lists_devices()) {
    return device_list(results.devices);
  }
  Rows own;
  Rows together;
  for (const Row& row : results.rows) {
    (row.spans_devices() ? together : own).push_back(row);
  }
  std::string text = host_heading(results);
  for (const Rows& of_device : group_by(own, [](const Row& row) { return row.id.device; })) {
    const std::string& id = of_device.front().id.device;
    const device::Info* info = results.device(id);
    text += "\n" + (info != nullptr ? describe_device(*info) : wrap("", id)) +
            benchmark_tables(of_device, results);
  }
  if (!together.empty() && (own.empty() || results.devices.size() > 1)) {
    text += "\n";
    for (const device::Info& info : results.devices) {
      text += describe_device(info);
    }
  }
  text += benchmark_tables(together, results);
  return text + trend_table(results) + "\n" + findings_table(results);
}

}  // namespace linerate::report
