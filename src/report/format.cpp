#include "report/format.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "report/csv.hpp"
#include "report/device_list.hpp"
#include "report/json.hpp"
#include "report/table.hpp"
#include "report/trace.hpp"

namespace linerate::report {
namespace {

using Runs = std::span<const measure::Results>;

// What `linerate devices` gives.
bool lists_devices(const measure::Results& run) {
  return run.rows.empty() && !run.extras.contains("sampling");
}

std::string as_table(Runs runs) {
  std::string text;
  for (const measure::Results& run : runs) {
    text += text.empty() ? "" : "\n";
    text += lists_devices(run) ? device_list(run.devices) : table(run);
  }
  return text;
}

std::string as_json(Runs runs) { return dump(to_json(runs.front()), 2) + '\n'; }

std::string as_csv(Runs runs) {
  std::vector<Json> records;
  for (const measure::Results& run : runs) {
    std::ranges::move(lists_devices(run) ? device_records(run) : row_records(run),
                      std::back_inserter(records));
  }
  if (records.empty()) {  // A run without rows still gets its header.
    const std::string text = csv(row_records({.rows = {measure::Row{}}}));
    return text.substr(0, text.find('\n') + 1);
  }
  return csv(records);
}

}  // namespace

std::span<const Format> formats() {
  static constexpr std::array all{Format{"table", ".txt", true, as_table},
                                  Format{"json", ".json", false, as_json},
                                  Format{"csv", ".csv", true, as_csv}};
  return all;
}

const Format& trace_format() {
  static constexpr Format format{"trace", "", false, [](Runs runs) { return trace(runs.front()); }};
  return format;
}

}  // namespace linerate::report
