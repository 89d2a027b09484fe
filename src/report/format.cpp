#include "report/format.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/format.h>

#include "report/compare/comparison_text.hpp"
#include "report/compare/fleet.hpp"
#include "report/compare/fleet_text.hpp"
#include "report/csv.hpp"
#include "report/html/page.hpp"
#include "report/json.hpp"
#include "report/prometheus.hpp"
#include "report/table.hpp"
#include "report/thresholds.hpp"
#include "report/trace.hpp"

namespace linerate::report {
namespace {

std::string as_table(const Report& report) {
  std::vector<std::string> parts(report.runs.size());
  std::ranges::transform(report.runs, parts.begin(),
                         [](const Side& run) { return table(*run.results); });
  if (report.comparison != nullptr) {
    parts.push_back(table(*report.comparison));
  }
  if (report.fleet != nullptr) {
    parts.push_back(table(*report.fleet));
  }
  return fmt::to_string(fmt::join(parts, "\n"));
}

std::string as_json(const Report& report) {
  Json json = report.runs.empty() ? Json::object() : to_json(*report.runs.front().results);
  if (report.comparison != nullptr) {
    json["comparison"] = to_json(*report.comparison);
  }
  if (report.fleet != nullptr) {
    json["fleet"] = to_json(*report.fleet);
  }
  return dump(json, 2) + '\n';
}

// Without records it still has a header, which `example` gives.
std::string csv_like(const std::vector<Json>& records, const std::vector<Json>& example) {
  const std::string text = csv(records.empty() ? example : records);
  return records.empty() ? text.substr(0, text.find('\n') + 1) : text;
}

std::string as_csv(const Report& report) {
  if (report.fleet != nullptr) {
    return csv_like(records_of(*report.fleet), records_of(Fleet{}));
  }
  const measure::Results blank{.rows = {measure::Row{}}};
  if (report.runs.empty()) {
    return csv_like(records_of(*report.comparison),
                    records_of(Comparison{.matches = {{.before = blank.rows.data()}}}));
  }
  std::vector<Json> records;
  for (const auto& [name, run] : report.runs) {
    std::ranges::move(run->lists_devices() ? device_records(*run) : row_records(*run),
                      std::back_inserter(records));
  }
  return csv_like(records, row_records(blank));
}

std::string as_html(const Report& report) {
  if (report.comparison != nullptr || report.fleet != nullptr) {
    return report.fleet != nullptr ? html::page(*report.fleet) : html::page(*report.comparison);
  }
  if (report.runs.size() <= html::most_overlaid) {
    return html::page(report.runs);
  }
  FleetCensus census;
  for (const auto& [name, run] : report.runs) {
    census.add(name, *run);
  }
  return html::page(judge_fleet(census, threshold::change));
}

std::string as_metrics(const Report& report) { return prometheus(*report.runs.front().results); }

std::string as_trace(const Report& report) { return trace(*report.runs.front().results); }

}  // namespace

std::span<const Format> formats() {
  static constexpr std::array all{
      Format{"table", ".txt", true, true, as_table}, Format{"json", ".json", false, true, as_json},
      Format{"csv", ".csv", true, true, as_csv}, Format{"html", ".html", true, true, as_html},
      Format{"prometheus", ".prom", false, false, as_metrics}};
  return all;
}

const Format& trace_format() {
  static constexpr Format format{"trace", "", false, false, as_trace};
  return format;
}

}  // namespace linerate::report
