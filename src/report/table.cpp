#include "report/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "measure/statistics.hpp"
#include "report/break_even.hpp"
#include "report/chunk_tables.hpp"
#include "report/device_list.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/names.hpp"
#include "report/sweeps.hpp"

namespace linerate::report {
namespace {

using measure::Case;
using measure::Row;
using Rows = std::vector<Row>;

struct Mark {
  const char* field;
  bool when;
  char sign;
  const char* meaning;
};

constexpr std::array marks{
    Mark{"converged", false, '~',
         "time ran out before the precision was reached; raise --max-time"},
    Mark{"cache_resident", true, '*',
         "data came from a cache: it is small or repeated, only a part was timed, or memory was "
         "short"},
    Mark{"uneven", true, '<',
         "one direction ended early, and the other then ran alone; so the sum, which is timed "
         "until both have ended, is less than its parts"},
    Mark{"implausible", true, '!',
         "above the limit, so implausible; is the hardware misreported?"}};

bool has_mark(const Row& row, const Mark& mark) { return row.extra(mark.field) == mark.when; }

std::string spread_text(const Row& row) {
  const measure::Figure& figure = row.figure;
  if (!figure.interval) {
    return "-";
  }
  return fmt::format("{:.1f}%", 100 * measure::spread(figure.value, *figure.interval));
}

std::string share_text(const Row& row) {
  const measure::Figure& figure = row.figure;
  const double limit = figure.limit.value_or(0);
  return limit > 0 ? fmt::format("{:.0f}%", 100 * figure.value / limit) : "-";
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

std::string signs_of(const Row& row) {
  std::string signs;
  for (const Mark& mark : marks) {
    signs.append(has_mark(row, mark) ? 1 : 0, mark.sign);
  }
  return signs;
}

std::vector<Column> columns_for(const Rows& rows) {
  const auto any_has = [&](const char* field) {
    return std::ranges::any_of(rows,
                               [&](const Row& row) { return row.figure.extras.contains(field); });
  };
  std::vector<Column> columns{
      {.title = rows.front().unit,
       .text_of_row = [](const Row& row) { return format_figure(row.figure.value); }},
      {.title = "spread", .text_of_row = spread_text},
      {"of copy", "share_of_copy", percent_text},
      {.title = "of limit", .text_of_row = share_text},
      {"hits", "hit_rate", hits_text},
      {"first", "first_pass_value", rate_text},
      {"later", "later_passes_value", rate_text},
      {.title = any_has("device_seconds") ? "wall" : "each",
       .text_of_row = [](const Row& row) { return duration_text(row.extra("seconds")); }},
      {"events", "device_seconds", time_text},
      {"99%", "p99_seconds", time_text},
      {"CPU", "cpu_seconds", time_text},
      {"ran", "executed", plain},
      {"refused", "refused", plain},
      {.title = "", .text_of_row = signs_of}};
  if (rows.front().unit == "M/s") {  // Such rates have no limit, and need the room.
    std::erase_if(columns, [](const Column& column) { return column.text_of_row == share_text; });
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

std::string figure_table(const Rows& rows) {
  std::set<std::string> places;
  for (const Row& row : rows) {
    if (const Json nodes = row.extra("host_numa_nodes"); !nodes.empty()) {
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
  std::string text = render(lines, titles);
  for (const Mark& mark : marks) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return has_mark(row, mark); })) {
      text += wrap(fmt::format("  {} ", mark.sign), mark.meaning);
    }
  }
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

std::string counts_text(const std::string& counts) {
  if (counts == "read+written") {
    return "bytes read plus bytes written";
  }
  if (counts == "launches" || counts == "tasks") {
    return "only children that ran are counted";
  }
  return counts == "payload" ? "payload counted once" : "counts " + counts;
}

std::string benchmark_heading(const Row& row) {
  static const std::map<std::string, const char*> units{{"GB/s", " (10^9 bytes a second)"},
                                                        {"M/s", " (millions a second)"}};
  return wrap(
      "", fmt::format("{}, in {}{}; {}", row.id.benchmark, row.unit,
                      units.contains(row.unit) ? units.at(row.unit) : "", counts_text(row.counts)));
}

std::string host_heading(const measure::Results& results) {
  std::string text = fmt::format("linerate {} on {}", results.version,
                                 plain(results.host.value("name", Json("an unnamed host"))));
  for (const auto& [field, suffix] :
       {std::pair{"cpu", ""}, {"usable_cpus", " CPUs"}, {"system", ""}}) {
    if (const std::string value = plain(results.host.value(field, Json())); !value.empty()) {
      text += fmt::format(", {}{}", value, suffix);
    }
  }
  return wrap("", text);
}

// In the order of first appearance.
std::vector<Rows> group_by(const Rows& rows, std::string Case::* key) {
  std::vector<Rows> groups;
  std::map<std::string, std::size_t> positions;
  for (const Row& row : rows) {
    const std::size_t position = positions.emplace(row.id.*key, groups.size()).first->second;
    groups.resize(positions.size());
    groups[position].push_back(row);
  }
  return groups;
}

}  // namespace

std::string table(const measure::Results& results) {
  std::string text = host_heading(results);
  for (const Rows& of_device : group_by(results.rows, &Case::device)) {
    const std::string& id = of_device.front().id.device;
    const auto info = std::ranges::find(results.devices, id, &device::Info::id);
    text += "\n" + (info != results.devices.end() ? describe_device(*info) : wrap("", id));
    for (const Rows& rows : group_by(of_device, &Case::benchmark)) {
      text += "\n" + benchmark_heading(rows.front()) + figure_table(rows) + sweep_table(rows) +
              best_chunk_table(rows) + chunk_sample_tables(rows) + break_even_table(rows);
    }
  }
  text += results.findings.empty() ? "" : "\n";
  for (const Json& finding : results.findings) {
    text +=
        wrap(plain(finding.value("level", Json())) + ": ", plain(finding.value("message", Json())));
  }
  if (!results.complete) {
    text += "\nThe run was interrupted; rows that had not finished are missing.\n";
  }
  return text;
}

}  // namespace linerate::report
