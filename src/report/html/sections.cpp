#include "report/html/sections.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "report/html/plots.hpp"
#include "report/json.hpp"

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
  if (swept.empty() ||
      std::ranges::all_of(all, [](const Series& series) { return series.rows.size() == 1; })) {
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

}  // namespace

Labels labels_without(const std::string& param, const Row& row) {
  measure::Case id = row.id;
  // These follow from the others, and would cut a sweep into single points.
  for (const char* name :
       {param.c_str(), "set", "blocks", "remainder", param == "threads" ? "queue_bytes" : ""}) {
    id.params.erase(name);
  }
  return labels_of(id);
}

Markup benchmark_sections(const std::vector<Rows>& rows_by_run, std::span<const Side> runs,
                          const Markup& levels) {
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

}  // namespace linerate::report::html
