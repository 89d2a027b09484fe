#include "report/figure_table.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "measure/statistics.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/marks.hpp"
#include "report/sweeps.hpp"

namespace linerate::report {
namespace {

using measure::Row;

std::string spread_text(const Row& row) {
  const measure::Figure& figure = row.figure;
  if (!figure.interval || row.bounds()[0] <= 0) {
    return "-";
  }
  return fmt::format("{:.1f}%", 100 * measure::spread(figure.value, row.bounds()));
}

std::string percent_text(const Json& share) {
  return share.is_number() ? fmt::format("{:.0f}%", 100 * share.get<double>()) : "-";
}

// Rounded down: "100%" would say that nothing was uploaded.
std::string hits_text(const Json& share) {
  return share.is_number()
             ? fmt::format("{:.1f}%", std::floor(1000 * share.get<double>() + 1e-9) / 10)
             : "-";
}

std::string rate_text(const Json& value) { return value.is_number() ? format_figure(value) : "-"; }

std::string time_text(const Json& seconds) {
  return seconds.is_null() ? "-" : duration_text(seconds);
}

// A column of figures. One with a field is shown only in tables where some row has that.
struct Column {
  std::string title;
  const char* field = nullptr;
  std::string (*text_of_field)(const Json&) = nullptr;
  std::string (*text_of_row)(const Row&) = nullptr;
};

std::vector<Column> columns_for(const Rows& rows) {
  const auto any_has = [&](const char* field) {
    return std::ranges::any_of(rows,
                               [&](const Row& row) { return row.figure.extras.contains(field); });
  };
  const char* time_title = any_has("device_seconds") ? "wall" : "each";
  std::vector<Column> columns{
      {.title = rows.front().unit,
       .text_of_row = [](const Row& row) { return format_figure(row.figure.value); }},
      {.title = "spread", .text_of_row = spread_text},
      {"of copy", "share_of_copy", percent_text},
      {.title = "of limit", .text_of_row = share_of_limit_text},
      {"hits", "hit_rate", hits_text},
      {"first", "first_pass_value", rate_text},
      {"later", "later_passes_value", rate_text},
      {.title = any_has("end_seconds") ? "time" : time_title,
       .text_of_row = [](const Row& row) { return duration_text(row.extra("seconds")); }},
      {"ends at", "end_seconds", time_text},
      {"events", "device_seconds", time_text},
      {"99%", "p99_seconds", time_text},
      {"CPU", "cpu_seconds", time_text},
      {"ran", "executed", plain},
      {"refused", "refused", plain},
      {"path", "path", plain},
      {.title = "", .text_of_row = signs_of}};
  if (rows.front().unit == "M/s") {  // Such rates have no limit, and need the room.
    std::erase_if(columns,
                  [](const Column& column) { return column.text_of_row == share_of_limit_text; });
  }
  std::erase_if(columns, [&](const Column& column) {
    return column.field != nullptr && !any_has(column.field);
  });
  return columns;
}

std::string preparation_note(const Rows& rows) {
  Json longest;
  for (const Row& row : rows) {
    longest = std::max(longest, row.extra("prepare_seconds"));  // Null is below any number.
  }
  return longest.is_null()
             ? ""
             : wrap("  ", fmt::format("linerate ran lists that it had prepared, in up to {}. The "
                                      "method one-off counts all costs.",
                                      duration_text(longest)));
}

std::string remark_on(const Row& row) {
  if (!row.verified) {
    return "not verified";
  }
  if (row.extra("skipped_rounds") > 0) {
    return fmt::format("skipped in {} of {} rounds", plain(row.extra("skipped_rounds")),
                       plain(row.extra("rounds")));
  }
  if (!row.extra("map_seconds").is_null()) {
    return fmt::format("of which map {} and unmap {}; the rest is a copy by one thread",
                       duration_text(row.extra("map_seconds")),
                       duration_text(row.extra("unmap_seconds")));
  }
  if (row.extra("timed_copies") != row.extra("copies")) {
    return fmt::format("timed on the first {} of {} copies", plain(row.extra("timed_copies")),
                       plain(row.extra("copies")));
  }
  return "";
}

Grid::Line line_of(const Row& row, const std::vector<Column>& columns) {
  if (row.status != measure::Status::ok) {
    const bool failed = row.status == measure::Status::failed;
    return {.remark = (failed ? "FAILED: " : "skipped: ") + row.reason};
  }
  Grid::Line line{.remark = remark_on(row)};
  for (const Column& column : columns) {
    line.figures.push_back(column.field != nullptr ? column.text_of_field(row.extra(column.field))
                                                   : column.text_of_row(row));
  }
  return line;
}

}  // namespace

std::string figure_table(const Rows& rows) {
  std::set<std::string> places;
  for (const Row& row : rows) {
    if (const Json& nodes = row.extra("host_numa_nodes"); !nodes.empty()) {
      places.insert(plain(nodes));
    }
  }
  const std::vector<Column> columns = columns_for(rows);
  std::vector<std::pair<Labels, Grid::Line>> lines;
  for (const Row& row : rows) {
    Labels labels = labels_of(row.id);
    if (places.size() > 1) {
      labels.emplace_back("on node", plain(row.extra("host_numa_nodes")));
    }
    lines.emplace_back(std::move(labels), line_of(row, columns));
  }
  std::vector<std::string> titles(columns.size());
  std::ranges::transform(columns, titles.begin(), &Column::title);
  std::string text = render(lines, titles) + explain_signs(rows);
  if (places.size() == 1) {
    text += wrap("  ", fmt::format("Host memory lay on NUMA node {}.", *places.begin()));
  }
  if (std::ranges::count(rows, "tasks", &Row::counts) > 0) {
    text += wrap("  ", "work-queue counts tasks, not launches: they run within one kernel.");
  }
  return text + preparation_note(rows);
}

std::string sweep_table(const Rows& rows) {
  std::vector<std::pair<Labels, Grid::Line>> lines;
  std::string footnote;
  for (const Sweep& sweep : summarise_sweeps(rows)) {
    if (!sweep.fixed_cost) {
      footnote = "  - the fixed cost shows only in a sweep that starts smaller, such as from 4k\n";
    }
    lines.emplace_back(
        labels_of(sweep.id),
        Grid::Line{.figures = {sweep.fixed_cost ? format_duration(*sweep.fixed_cost) : "-",
                               format_figure(sweep.peak), format_size(sweep.peak_bytes),
                               format_size(sweep.near_peak_bytes)}});
  }
  if (lines.empty()) {
    return "";
  }
  return "\n" +
         render(lines, {"fixed cost", "peak " + rows.front().unit, "at", near_peak_title()}) +
         footnote;
}

Rows labelled_by_device(Rows rows) {
  for (Row& row : rows) {
    row.id.params["device"] = row.id.device;
  }
  return rows;
}

}  // namespace linerate::report
