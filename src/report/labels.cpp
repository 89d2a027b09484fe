#include "report/labels.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "host/units.hpp"
#include "report/json.hpp"

namespace linerate::report {

std::string duration_text(const Json& seconds) {
  return seconds.is_number() ? format_duration(Seconds(seconds.get<double>())) : plain(seconds);
}

std::string share_of_limit_text(const measure::Row& row) {
  const double limit = row.figure.limit.value_or(0);
  return limit > 0 ? fmt::format("{:.0f}%", 100 * row.figure.value / limit) : "-";
}

Labels labels_of(const measure::Case& id) {
  Labels labels;
  Labels sizes;
  for (const auto& [key, value] : id.params.items()) {
    const std::string stem = key.substr(0, key.rfind('_'));
    if (key.ends_with("_bytes") && value.is_null()) {
      labels.emplace_back(stem, "-");
    } else if (key.ends_with("bytes") && is_size(value)) {
      key == "bytes" ? sizes.emplace_back("size", format_size(value))
                     : labels.emplace_back(stem, format_size(value));
    } else if (key == "remainder" && is_size(value)) {
      labels.emplace_back(key, format_size(value));
    } else if (key.ends_with("_chunks")) {
      labels.emplace_back(stem, plain(value) + "x");
    } else if (key.ends_with("_seconds")) {
      labels.emplace_back(stem, duration_text(value));
    } else if ((key == "direction" || key == "pattern") && id.params.contains("part")) {
      labels.emplace_back(key, plain(value) + " " + plain(id.params["part"]));
    } else if (key != "part" && !value.is_null()) {
      labels.emplace_back(key, plain(value));
    }
  }
  // The order of keys in a file means nothing, and tools such as jq change it.
  std::ranges::sort(labels, {}, [](const auto& label) {
    constexpr auto leading = std::to_array<std::string_view>(
        {"index",   "device", "peer",    "numa",        "memory",     "direction", "from", "to",
         "pattern", "access", "devices", "source",      "dest",       "batch",     "rows", "cols",
         "repeat",  "passes", "pool",    "global_size", "local_size", "threads"});
    return std::pair(std::ranges::find(leading, label.first) - leading.begin(), label.first);
  });
  if (!id.method.empty()) {
    labels.emplace_back("method", id.method);
  }
  labels.insert(labels.end(), sizes.begin(), sizes.end());
  return labels;
}

std::string in_one_line(const Labels& labels) {
  std::string line;
  for (const auto& [title, text] : labels) {
    line += fmt::format("{}{} {}", line.empty() ? "" : ", ", title, text);
  }
  return line;
}

std::string in_short(const Labels& labels) {
  constexpr std::size_t longest_set = 32;
  std::vector<std::string> parts;
  for (const auto& [title, text] : labels) {
    const bool speaks_for_itself =
        title == "size" || (text.find_first_of("0123456789") != 0 && title != "from" &&
                            title != "to" && title != "peer");
    if (title == "set" && text.size() > longest_set) {
      parts.push_back(fmt::format("set of {}", std::ranges::count(text, ' ') + 1));
    } else if (text != "-") {
      parts.push_back(speaks_for_itself ? text : fmt::format("{} {}", title, text));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string name_of(const measure::Case& id) {
  return fmt::format("{} ({})", id.benchmark, in_short(labels_of(id)));
}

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

}  // namespace linerate::report
