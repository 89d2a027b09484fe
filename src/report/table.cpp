#include "report/table.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "measure/statistics.hpp"
#include "report/device_list.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"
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

std::string duration_text(const Json& seconds) {
  return seconds.is_number() ? format_duration(Seconds(seconds.get<double>())) : plain(seconds);
}

// The title and text of each label. Params say what they hold by the end of their name.
using Labels = std::vector<std::pair<std::string, std::string>>;

Labels labels_of(const Case& id) {
  Labels labels;
  Labels sizes;
  for (const auto& [key, value] : id.params.items()) {
    const std::string stem = key.substr(0, key.rfind('_'));
    if (key.ends_with("bytes") && value.is_number()) {
      key == "bytes" ? sizes.emplace_back("size", format_size(value))
                     : labels.emplace_back(stem, format_size(value));
    } else if (key == "remainder" && value.is_number()) {
      labels.emplace_back(key, format_size(value));
    } else if (key.ends_with("_seconds")) {
      labels.emplace_back(stem, duration_text(value));
    } else if (key == "direction" && id.params.contains("part")) {
      labels.emplace_back(key, plain(value) + " " + plain(id.params["part"]));
    } else if (key != "part") {
      labels.emplace_back(key, plain(value));
    }
  }
  // The order of keys in a file means nothing, and tools such as jq change it.
  std::ranges::sort(labels, {}, [](const auto& label) {
    constexpr auto leading =
        std::to_array<std::string_view>({"numa", "memory", "direction", "from", "to", "pattern",
                                         "source", "dest", "batch", "rows", "cols"});
    return std::pair(std::ranges::find(leading, label.first) - leading.begin(), label.first);
  });
  labels.emplace_back("method", id.method);
  labels.insert(labels.end(), sizes.begin(), sizes.end());
  return labels;
}

// Lays out lines that need not all have the same labels.
std::string render(const std::vector<std::pair<Labels, Grid::Line>>& lines,
                   std::vector<std::string> figure_titles) {
  std::vector<std::string> titles;
  for (const auto& [labels, line] : lines) {
    for (const auto& [title, text] : labels) {
      if (std::ranges::find(titles, title) == titles.end()) {
        titles.push_back(title);
      }
    }
  }
  Grid grid(titles, std::move(figure_titles));
  for (auto [labels, line] : lines) {
    for (const std::string& title : titles) {
      const auto found = std::ranges::find(labels, title, &Labels::value_type::first);
      line.labels.push_back(found != labels.end() ? found->second : "");
    }
    grid.add(std::move(line));
  }
  return grid.render();
}

std::string spread_text(const measure::Figure& figure) {
  if (!figure.interval) {
    return "-";
  }
  return fmt::format("{:.1f}%", 100 * measure::spread(figure.value, *figure.interval));
}

std::string share_text(const measure::Figure& figure) {
  const double limit = figure.limit.value_or(0);
  return limit > 0 ? fmt::format("{:.0f}%", 100 * figure.value / limit) : "-";
}

std::string copy_share_text(const Row& row) {
  const Json share = row.extra("share_of_copy");
  return share.is_number() ? fmt::format("{:.0f}%", 100 * share.get<double>()) : "-";
}

std::string device_time_text(const Row& row) {
  const Json seconds = row.extra("device_seconds");
  return seconds.is_null() ? "-" : duration_text(seconds);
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

// The columns that only some tables have.
struct ExtraColumns {
  bool copy_share;
  bool device_time;

  // `always` has the value, the spread, the share of the limit, the time and the marks.
  [[nodiscard]] std::vector<std::string> added_to(std::vector<std::string> always,
                                                  std::string share, std::string time) const {
    if (device_time) {
      always.insert(always.end() - 1, std::move(time));
    }
    if (copy_share) {
      always.insert(always.begin() + 2, std::move(share));
    }
    return always;
  }
};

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

Grid::Line line_of(const Row& row, const ExtraColumns& extra) {
  if (row.status != measure::Status::ok) {
    const bool failed = row.status == measure::Status::failed;
    return {.remark = (failed ? "FAILED: " : "skipped: ") + row.reason};
  }
  const measure::Figure& figure = row.figure;
  std::string signs;
  for (const Mark& mark : marks) {
    signs.append(has_mark(row, mark) ? 1 : 0, mark.sign);
  }
  return {
      .figures = extra.added_to({format_figure(figure.value), spread_text(figure),
                                 share_text(figure), duration_text(row.extra("seconds")), signs},
                                copy_share_text(row), device_time_text(row)),
      .remark = remark_on(row)};
}

std::string figure_table(const Rows& rows) {
  std::set<std::string> places;
  for (const Row& row : rows) {
    if (const Json nodes = row.extra("host_numa_nodes"); !nodes.empty()) {
      places.insert(plain(nodes));
    }
  }
  const auto any_has = [&](const char* field) {
    return std::ranges::any_of(rows,
                               [&](const Row& row) { return row.figure.extras.contains(field); });
  };
  const ExtraColumns extra{.copy_share = any_has("share_of_copy"),
                           .device_time = any_has("device_seconds")};
  std::vector<std::pair<Labels, Grid::Line>> lines;
  for (const Row& row : rows) {
    Labels labels = labels_of(row.id);
    if (places.size() > 1) {
      labels.emplace_back("on node", plain(row.extra("host_numa_nodes")));
    }
    lines.emplace_back(std::move(labels), line_of(row, extra));
  }
  std::string text = render(lines, extra.added_to({rows.front().unit, "spread", "of limit",
                                                   extra.device_time ? "wall" : "each", ""},
                                                  "of copy", "events"));
  for (const Mark& mark : marks) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return has_mark(row, mark); })) {
      text += wrap(fmt::format("  {} ", mark.sign), mark.meaning);
    }
  }
  if (places.size() == 1) {
    text += wrap("  ", fmt::format("Host memory lay on NUMA node {}.", *places.begin()));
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
         render(lines, {"fixed cost", "peak " + rows.front().unit, "at",
                        fmt::format("{:.0f}% of peak from", 100 * near_peak_share)}) +
         footnote;
}

std::string counts_text(const std::string& counts) {
  if (counts == "read+written") {
    return "bytes read plus bytes written";
  }
  return counts == "payload" ? "payload counted once" : "counts " + counts;
}

std::string benchmark_heading(const Row& row) {
  return wrap(
      "", fmt::format("{}, in {}{}; {}", row.id.benchmark, row.unit,
                      row.unit == "GB/s" ? " (10^9 bytes a second)" : "", counts_text(row.counts)));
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
      text += "\n" + benchmark_heading(rows.front()) + figure_table(rows) + sweep_table(rows);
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
