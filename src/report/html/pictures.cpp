#include "report/html/pictures.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "report/contention.hpp"
#include "report/device_list.hpp"
#include "report/figure_table.hpp"
#include "report/html/plots.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/levels.hpp"
#include "report/names.hpp"
#include "report/yardsticks.hpp"

namespace linerate::report::html {
namespace {

using measure::Row;

// The rows of one run that differ only in the swept param, in the order of that param.
struct Series {
  std::size_t run = 0;
  Labels labels;  // Without that param.
  Rows rows;
};

std::string title_of(const Row& row) {
  static const std::map<std::string, std::string> titles{{"transfer", "Host and device"},
                                                         {"memory", "Memory hierarchy"},
                                                         {"copy", "Block copies"},
                                                         {"transpose", "Transpose ladder"},
                                                         {"stream", "Streams"},
                                                         {"dispatch", "Dispatch costs"},
                                                         {"concurrent", "Transfers at once"},
                                                         {"peer", "Device to device"}};
  const auto title = titles.find(row.id.benchmark);
  return title != titles.end() ? title->second : row.id.benchmark;
}

// The param with the most values. Empty if none has several.
std::string swept_param(const std::vector<Rows>& runs) {
  std::string swept;
  std::size_t most = 1;
  for (const char* name :
       {"bytes", "chunk_bytes", "source_bytes", "dest_bytes", "threads", "rows", "cols"}) {
    std::set<double> values;
    for (const Rows& rows : runs) {
      for (const Row& row : rows) {
        values.insert(row.param(name).is_number() ? row.param(name).get<double>() : 0);
      }
    }
    if (values.size() > most && *values.begin() > 0) {
      most = values.size();
      swept = name;
    }
  }
  return swept;
}

Labels labels_without(const std::string& param, const Row& row) {
  measure::Case id = row.id;
  // These follow from the others, and would cut a sweep into single points.
  for (const char* name :
       {param.c_str(), "set", "blocks", "remainder", param == "threads" ? "queue_bytes" : ""}) {
    id.params.erase(name);
  }
  return labels_of(id);
}

std::vector<Series> series_of(const std::vector<Rows>& runs, const std::string& swept) {
  std::vector<Series> all;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto name_of_row = [&](const Row& row) {
      return in_one_line(labels_without(swept, row));
    };
    for (Rows& rows : group_by(runs[run], name_of_row)) {
      std::ranges::stable_sort(rows, {}, [&](const Row& row) { return row.param(swept.c_str()); });
      all.push_back({run, labels_without(swept, rows.front()), std::move(rows)});
    }
  }
  return all;
}

// Takes out of each the labels that all have, and gives those, for a caption.
std::string take_common(std::vector<Labels>& all) {
  Labels common = all.empty() ? Labels{} : all.front();
  std::erase_if(common, [&](const auto& label) {
    return label.first == "method" || std::ranges::any_of(all, [&](const Labels& labels) {
             return std::ranges::count(labels, label) == 0;
           });
  });
  for (Labels& labels : all) {
    std::erase_if(labels, [&](const auto& label) { return std::ranges::count(common, label) > 0; });
  }
  return in_short(common).empty() ? "" : fmt::format(" ({})", in_short(common));
}

// Many curves are easier to read one direction at a time.
std::vector<std::vector<Series>> charts_of(const std::vector<Series>& all) {
  constexpr std::ptrdiff_t most_together = 8;
  const bool crowded = std::ranges::count_if(all, [](const Series& series) {
                         return series.rows.size() > 1;
                       }) > most_together;
  return group_by(all, [&](const Series& series) {
    const Row& row = series.rows.front();
    return crowded ? plain(row.param("direction")) + plain(row.param("part")) : "";
  });
}

Markup curves_of(std::vector<Series> all, const std::string& swept, std::span<const Side> runs) {
  const Row example = all.front().rows.front();
  const bool is_memory = example.id.benchmark == "memory";
  if (std::ranges::all_of(all, [](const Series& series) { return series.rows.size() == 1; })) {
    return {};
  }
  // A lone figure with a limit is better shown by its bar.
  std::erase_if(all, [&](const Series& series) {
    return series.rows.size() == 1 && (!is_memory || series.rows.front().figure.limit);
  });
  std::vector<Labels> labels(all.size());
  std::ranges::transform(all, labels.begin(), &Series::labels);
  Curves curves{
      .title = fmt::format("{} against {}{}", example.unit == "ns" ? "Latency" : "Rate",
                           swept.ends_with("bytes") ? "size" : swept, take_common(labels)),
      .across = swept.ends_with("bytes") ? "bytes" : swept,
      .unit = example.unit,
      .logarithmic = example.id.benchmark != "transfer" && example.id.benchmark != "stream"};
  std::map<std::string, std::size_t> colours;
  for (auto label = labels.begin(); const Series& series : all) {
    const std::string name = in_short(*label++);
    Curves::Curve& curve = curves.curves.emplace_back(Curves::Curve{
        .name = runs.size() > 1 ? fmt::format("{}: {}", runs[series.run].name, name) : name,
        .colour = colours.emplace(name, colours.size()).first->second,
        .run = series.run});
    for (const Row& row : series.rows) {
      curve.points.push_back({row.param(swept.c_str()), row.figure.value});
      if (row.figure.limit) {  // A sum's is twice that of the link.
        curves.limit = std::min(*row.figure.limit, curves.limit.value_or(*row.figure.limit));
      }
    }
  }
  for (Curves::Curve& curve : curves.curves) {
    curve.colour = colours.size() == 1 ? curve.run : curve.colour;
  }
  return plot(std::move(curves));
}

Bar bar_of(const Row& row, std::string label, std::size_t run) {
  if (const Json& seconds = row.extra("seconds"); row.unit == "M/s" && seconds.is_number()) {
    return {std::move(label), seconds, 0, duration_text(seconds), run};
  }
  return {
      std::move(label), row.figure.value, row.figure.limit.value_or(0),
      format_figure(row.figure.value) + (row.figure.limit ? " · " + share_of_limit_text(row) : ""),
      run};
}

// The end of each sweep. In `memory`, only main memory is on one scale.
Markup bars_of(std::vector<Series> all) {
  const Row example = all.front().rows.front();
  std::erase_if(all, [](const Series& series) {
    return series.rows.back().id.benchmark == "memory" && !series.rows.back().figure.limit;
  });
  std::vector<Labels> labels(all.size());
  std::ranges::transform(all, labels.begin(), [](const Series& series) {
    return labels_without("", series.rows.back());
  });
  const std::string common = take_common(labels);
  std::vector<Bar> bars;
  std::map<std::string, std::size_t> order;
  for (auto label = labels.begin(); const Series& series : all) {
    bars.push_back(bar_of(series.rows.back(), in_short(*label++), series.run));
    order.emplace(bars.back().label, order.size());
  }
  std::ranges::stable_sort(bars, {}, [&](const Bar& bar) { return order.at(bar.label); });
  const bool limited = std::ranges::any_of(bars, [](const Bar& bar) { return bar.limit > 0; });
  const std::string what = example.unit == "M/s"
                               ? "Time for each child; less is better"
                               : fmt::format("{}, counting {}", example.unit, example.counts);
  return plot(what + (limited ? ", and the share of the limit" : "") + common, bars);
}

// `rows_by_run` are measured rows.
Markup benchmark_sections(const std::vector<Rows>& rows_by_run, std::span<const Side> runs,
                          const Markup& levels = {}) {
  std::vector<std::pair<std::string, std::map<std::string, std::vector<Rows>>>> topics;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const Row& row : rows_by_run[run]) {
      auto topic =
          std::ranges::find(topics, title_of(row), [](const auto& one) { return one.first; });
      topic = topic != topics.end() ? topic : topics.insert(topic, {title_of(row), {}});
      topic->second.try_emplace(row.unit, runs.size()).first->second[run].push_back(row);
    }
  }
  Markup sections;
  for (const auto& [title, by_unit] : topics) {
    Markup figures;
    for (const auto& [unit, rows] : by_unit) {
      const std::string swept = swept_param(rows);
      const std::vector<Series> series = series_of(rows, swept);
      for (const std::vector<Series>& chart : charts_of(series)) {
        figures += curves_of(chart, swept, runs);
      }
      figures += bars_of(series);
      figures += unit == "ns" ? levels : Markup{};
    }
    sections += figures.text.empty()
                    ? figures
                    : markup("<section><h3>{}</h3>\n{}</section>\n", title, figures);
  }
  return sections;
}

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

Markup device_part(std::span<const Side> runs, std::size_t position) {
  std::vector<Rows> rows(runs.size());
  std::string title;
  Markup history;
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
      history += history_of(rows[run]);
      for (const Level& level :
           runs.size() == 1 ? find_levels(rows[run], results.devices) : std::vector<Level>{}) {
        levels.push_back(
            {.cells = {level.name, format_size(level.from_bytes), format_size(level.to_bytes),
                       format_figure(level.nanoseconds)}});
      }
    }
  }
  history += benchmark_sections(rows, runs, table({"level", "from", "to", "latency ns"}, levels));
  return folded(
      title, history.text.empty() ? history : markup("<div class=\"sections\">{}</div>", history),
      position == 0);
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
  groups.resize(std::min(groups.size(), most_matrices));
  Markup figures;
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
  return folded("Together",
                all.text.empty() ? all : markup("<div class=\"sections\">{}</div>", all), true);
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
