#include "report/compare/comparison_text.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "report/findings/findings.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/names.hpp"
#include "report/thresholds.hpp"

namespace linerate::report {
namespace {

using measure::Row;

std::string figure_text(const Row* row) {
  if (row == nullptr) {
    return "-";
  }
  return row->is_ok() ? format_figure(row->figure.value) : name_of(row->status);
}

std::string heading_of(const char* title, const Side& side) {
  const measure::Results& results = *side.results;
  return wrap(title, fmt::format("{}, on {} at {}", side.name, results.host_name(),
                                 plain(results.host.value("time", Json("an unknown time")))));
}

std::string differences_table(const Comparison& comparison) {
  const auto text_of = [](const Json& value) { return value.empty() ? "none" : plain(value); };
  std::string text = comparison.differences.empty() ? "\nThe two set-ups are the same.\n"
                                                    : "\nThe set-ups differ in:\n";
  for (const auto& [what, before, after] : comparison.differences) {
    text += wrap("  - ", fmt::format("{}: {} -> {}", what, text_of(before), text_of(after)));
  }
  return text;
}

std::string figure_tables(const Comparison& comparison) {
  std::vector<std::pair<std::string, std::vector<std::pair<Labels, Grid::Line>>>> groups;
  std::map<std::string, std::size_t> positions;
  for (const Match& match : comparison.matches) {
    const Row& row = match.row();
    const std::string title = fmt::format(
        "{}{}, in {}", row.spans_devices() ? "" : row.id.device + " ", row.id.benchmark, row.unit);
    const auto [position, is_new] = positions.emplace(title, groups.size());
    measure::Case id = row.id;
    id.params.erase("set");  // It would fill the page.
    id.params.erase("index");
    if (row.spans_devices()) {
      id.params["device"] = id.device;
    }
    Grid::Line line{.figures = figures_of(match)};
    line.figures.push_back(name_of(match.change));
    (is_new ? groups.emplace_back(title, 0) : groups[position->second])
        .second.emplace_back(labels_of(id), std::move(line));
  }
  std::string text;
  for (const auto& [title, lines] : groups) {
    text += "\n" + wrap("", title) + render(lines, {"old", "new", "change", "verdict"});
  }
  return text;
}

std::string describe(const Match& match) {
  const Row& row = match.after != nullptr ? *match.after : *match.before;
  const std::vector<std::string> figures = figures_of(match);
  std::string name = fmt::format("{} {}", row.id.device, name_of(row.id));
  if (match.after == nullptr) {
    return name;
  }
  if (match.change == Change::failed || match.change == Change::skipped) {
    return fmt::format("{}: {}", name, match.after->is_ok() ? "not verified" : match.after->reason);
  }
  return fmt::format("{}: {} to {} {} ({})", name, figures[0], figures[1], row.unit, figures[2]);
}

Json side_to_json(const Row* row) {
  if (row == nullptr) {
    return nullptr;
  }
  return {{"device", row->id.device},
          {"status", name_of(row->status)},
          {"value", row->is_ok() ? Json(row->figure.value) : Json()},
          {"interval", measure::or_null(row->figure.interval)}};
}

Json match_to_json(const Match& match) {
  Json json = to_json(match.row().id);
  json.update({{"unit", match.row().unit},
               {"verdict", name_of(match.change)},
               {"regression", match.is_regression()},
               {"change", match.has_figures() ? Json(match.difference()) : Json()},
               {"needed", match.has_figures() ? Json(match.needed) : Json()},
               {"old", side_to_json(match.before)},
               {"new", side_to_json(match.after)}});
  return json;
}

}  // namespace

std::string summary_of(const Comparison& comparison) {
  std::map<Change, std::size_t> counts;
  for (const Match& match : comparison.matches) {
    ++counts[match.change];
  }
  std::vector<std::string> parts(counts.size());
  std::ranges::transform(counts, parts.begin(), [](const auto& count) {
    return fmt::format("{} {}", count.second, name_of(count.first));
  });
  const std::size_t regressions = comparison.regressions();
  const std::string start =
      comparison.compared() == 0
          ? "No rows match with a figure on both sides; are they of one command and GPU model?"
          : (regressions > 0 ? counted(regressions, "regression") : "No regression") + ".";
  return parts.empty() ? start : fmt::format("{} Rows: {}.", start, fmt::join(parts, ", "));
}

std::string allowance_note(const Comparison& comparison) {
  double most = 0;
  for (const Match& match : comparison.matches) {
    most = std::max(most, match.needed);
  }
  const std::string rule = fmt::format("Faster and slower need the two intervals {:g}% apart",
                                       100 * comparison.threshold);
  return most < comparison.threshold + 0.005
             ? rule + "."
             : fmt::format(
                   "{}; up to {:.0f}% where an unsteady host paces a row, or the runs "
                   "timed different parts of a list.",
                   rule, 100 * most);
}

std::vector<std::string> figures_of(const Match& match) {
  return {figure_text(match.before), figure_text(match.after),
          match.has_figures() && match.before->figure.value > 0
              ? fmt::format("{:+.1f}%", 100 * match.difference())
              : "-"};
}

std::vector<std::pair<std::string, std::string>> remarks_on(const Comparison& comparison) {
  std::vector<std::pair<std::string, std::string>> remarks;
  const auto list = [&](const auto& is_wanted) {
    constexpr std::size_t most_listed = 20;
    std::size_t count = 0;
    for (const Match& match : comparison.matches) {
      if (is_wanted(match) && ++count <= most_listed) {
        remarks.emplace_back(name_of(match.change), describe(match));
      }
    }
    if (count > most_listed) {
      remarks.emplace_back("more", counted(count - most_listed, "such row"));
    }
  };
  list(std::mem_fn(&Match::is_regression));
  list([](const Match& match) {
    const Row& row = match.row();
    return match.change == Change::unclear &&
           row.speed_of(1 + match.difference()) < 1 - threshold::largest_allowance;
  });
  if (const auto findings = find_all(*comparison.after.results);
      gravest_of(findings) == Gravity::fail) {
    remarks.emplace_back("fault", "The new run's own verdict is fail. " + findings.front().message);
  }
  return remarks;
}

std::string table(const Comparison& comparison) {
  std::string text =
      heading_of("old: ", comparison.before) + heading_of("new: ", comparison.after) +
      differences_table(comparison) + figure_tables(comparison) + "\n" +
      wrap("", allowance_note(comparison)) +
      wrap("", fmt::format("Comparison: {}. {}", comparison.passes() ? "pass" : "fail",
                           summary_of(comparison)));
  for (const auto& [lead, remark] : remarks_on(comparison)) {
    text += wrap(fmt::format("  {}: ", lead), remark);
  }
  return text;
}

Json to_json(const Comparison& comparison) {
  Json json{{"verdict", comparison.passes() ? "pass" : "fail"},
            {"old", comparison.before.name},
            {"new", comparison.after.name},
            {"threshold", comparison.threshold},
            {"unrest", comparison.unrest},
            {"compared", comparison.compared()},
            {"regressions", comparison.regressions()},
            {"differences", Json::array()},
            {"rows", Json::array()}};
  for (const auto& [what, before, after] : comparison.differences) {
    json["differences"].push_back({{"what", what}, {"old", before}, {"new", after}});
  }
  std::ranges::transform(comparison.matches, std::back_inserter(json["rows"]), match_to_json);
  return json;
}

std::vector<Json> records_of(const Comparison& comparison) {
  std::vector<Json> records;
  for (const Match& match : comparison.matches) {
    Json& record = records.emplace_back();
    const Json fields = match_to_json(match);
    for (const auto& [key, value] : fields.items()) {
      if (key == "params") {
        record.update(value);
      } else {
        record[key] = value.is_object() ? value["value"] : value;
      }
    }
  }
  return records;
}

}  // namespace linerate::report
