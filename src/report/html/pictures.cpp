#include "report/html/pictures.hpp"

#include <algorithm>
#include <map>

#include "report/contention.hpp"
#include "report/device_list.hpp"
#include "report/figure_table.hpp"
#include "report/html/plots.hpp"
#include "report/html/sections.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/levels.hpp"
#include "report/names.hpp"
#include "report/yardsticks.hpp"

namespace linerate::report::html {
namespace {

using measure::Row;

Markup history_of(const Rows& rows) {
  const bool has_yardsticks = std::ranges::any_of(rows, is_yardstick);
  Curves curves{
      .title = "Speed over time, as a share of its median", .across = "seconds", .unit = "%"};
  for (const Row& row : rows) {
    if (row.figure.history.size() > 1 && (is_yardstick(row) || !has_yardsticks)) {
      Curves::Curve curve{.name = name_of(row.id), .colour = curves.curves.size()};
      for (const measure::Period& period : row.figure.history) {
        curve.points.push_back({period.worst_seconds,
                                100 * row.speed_of(period.worst) / row.speed_of(row.figure.value)});
      }
      curves.curves.push_back(std::move(curve));
    }
  }
  return curves.curves.empty()
             ? Markup{}
             : markup("<section><h3>Soak: the worst round of each period</h3>\n{}</section>\n",
                      plot(std::move(curves)));
}

Markup part_of(const std::string& title, const Markup& sections, bool open) {
  return folded(
      title,
      sections.text.empty() ? sections : markup("<div class=\"sections\">{}</div>", sections),
      open);
}

Markup device_part(std::span<const Side> runs, std::size_t position) {
  std::vector<Rows> rows(runs.size());
  std::string title;
  Markup sections;
  std::vector<Line> levels;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const measure::Results& results = *runs[run].results;
    if (position < results.devices.size()) {
      const device::Info& info = results.devices[position];
      std::ranges::copy_if(results.rows, std::back_inserter(rows[run]),
                           [id = info.id()](const Row& row) {
                             return row.is_ok() && row.id.device == id && !row.spans_devices();
                           });
      const std::string name =
          fmt::format("{}: {}, {}", info.id(), info.name, describe_link(info.link));
      title += title.find(name) != std::string::npos ? "" : (title.empty() ? "" : "; ") + name;
      sections += history_of(rows[run]);
      for (const Level& level :
           runs.size() == 1 ? find_levels(rows[run], results.devices) : std::vector<Level>{}) {
        levels.push_back(
            {.cells = {level.name, format_size(level.from_bytes), format_size(level.to_bytes),
                       format_figure(level.nanoseconds)}});
      }
    }
  }
  sections += benchmark_sections(rows, runs, table({"level", "from", "to", "latency ns"}, levels));
  return part_of(title, sections, position == 0);
}

Markup matrices_of(const Side& run, const std::string& prefix) {
  constexpr std::size_t most_matrices = 16;
  Rows pairs;
  std::ranges::copy_if(run.results->rows, std::back_inserter(pairs), [](const Row& row) {
    return row.id.benchmark == "peer" && row.param("peer").is_string();
  });
  const auto title_of_pair = [](const Row& row) {
    return fmt::format("{} ({})", row.unit, in_short(labels_without("peer", row)));
  };
  std::vector<Rows> groups = group_by(pairs, title_of_pair);
  Markup figures;
  if (groups.size() > most_matrices) {
    figures = markup("<p>{}The first {} of {} matrices; the table has all.</p>\n", prefix,
                     most_matrices, groups.size());
    groups.resize(most_matrices);
  }
  for (const Rows& group : groups) {
    std::vector<Cell> cells(group.size());
    std::ranges::transform(group, cells.begin(), [](const Row& row) {
      return Cell{row.id.device, row.param("peer"),
                  row.is_ok() ? row.speed_of(row.figure.value) : 0,
                  row.is_ok() ? format_figure(row.figure.value) : name_of(row.status)};
    });
    figures +=
        plot(prefix + "Peer matrix, with a line for each device: " + title_of_pair(group.front()),
             cells);
  }
  std::map<std::string, std::vector<Cell>> shares;
  for (const Contention& pair : find_contention(run.results->rows)) {
    shares[pair.direction].push_back({pair.device, pair.peer, std::min(1.0, pair.share_of_alone),
                                      fmt::format("{:.0f}%", 100 * pair.share_of_alone)});
  }
  for (const auto& [direction, cells] : shares) {
    figures +=
        plot(fmt::format("{}Each line's {} beside each other device, as a share of its speed alone",
                         prefix, direction),
             cells);
  }
  return figures;
}

Markup joint_part(std::span<const Side> runs) {
  Markup matrices;
  std::vector<Rows> others(runs.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    matrices += matrices_of(runs[run], runs.size() > 1 ? runs[run].name + ". " : "");
    std::ranges::copy_if(
        runs[run].results->rows, std::back_inserter(others[run]), [](const Row& row) {
          return row.is_ok() && row.spans_devices() && !row.id.params.contains("peer");
        });
    others[run] = labelled_by_device(std::move(others[run]));
  }
  Markup all = matrices.text.empty()
                   ? matrices
                   : markup("<section><h3>Pairs of devices</h3>\n{}</section>\n", matrices);
  all += benchmark_sections(others, runs);
  return part_of("Together", all, true);
}

}  // namespace

Markup pictures_of(std::span<const Side> runs) {
  Markup parts;
  std::size_t devices = 0;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    devices = std::max(devices, runs[run].results->devices.size());
    if (runs.size() > 1) {
      parts +=
          markup("<span class=\"key\"><i class=\"run{}\"></i>{}</span>\n", run, runs[run].name);
    }
  }
  for (std::size_t position = 0; position < devices; ++position) {
    parts += device_part(runs, position);
  }
  return parts += joint_part(runs);
}

}  // namespace linerate::report::html
