#include "report/html/page.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "report/compare/comparison_text.hpp"
#include "report/compare/fleet_text.hpp"
#include "report/findings/findings.hpp"
#include "report/html/pictures.hpp"
#include "report/html/plots.hpp"
#include "report/labels.hpp"
#include "report/names.hpp"
#include "report/table.hpp"

namespace linerate::report::html {

// The build makes these from page.css, page.js and Chart.js.
extern const char* const style_sheet;
extern const char* const page_script;
extern const char* const chart_library;

namespace {

using measure::Json;

std::string whole_page(const std::string& title, const Markup& body) {
  const bool has_curves = body.text.find("<canvas") != std::string::npos;
  return markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>linerate: {0}</title>
<link rel="icon" href="data:,">
<style>{1}</style>
</head>
<body>
<h1>linerate <span>{0}</span></h1>
{2}
{3}
</body>
</html>
)",
                title, Markup{style_sheet}, body,
                has_curves ? markup("<script>{}</script>\n<script>{}</script>",
                                    Markup{chart_library}, Markup{page_script})
                           : Markup{})
      .text;
}

Markup item(const std::string& level, const std::string& badge, const std::string& text,
            const std::string& detail = "") {
  return markup("<li class=\"{}\"><b>{}</b><span>{}<small>{}</small></span></li>\n", level, badge,
                text, detail);
}

Markup verdict_box(const std::string& subject, const std::string& verdict,
                   const std::string& summary, const Markup& items) {
  return markup(
      "<section class=\"verdict {0}\"><h2>{1}: {0}</h2><p>{2}</p>\n<ul>{3}</ul></section>\n",
      verdict, subject, summary, items);
}

// Beside other runs, its notes would bury the pictures.
Markup verdict_of_run(const Side& run, bool alone) {
  const std::vector<Finding> findings = find_all(*run.results);
  Markup items;
  for (auto finding = findings.begin(); finding != findings.end(); ++finding) {
    if (alone || finding->level != Gravity::note) {
      items += item(name_of(finding->level), name_of(finding->level), finding->message,
                    repeats_advice(findings, finding) ? "" : finding->advice);
    }
  }
  return verdict_box(alone ? "Verdict" : "Verdict on " + run.name, verdict_of(findings),
                     summary_of(findings, *run.results), items);
}

Markup runs_part(std::span<const Side> runs) {
  Markup part;
  for (const Side& run : runs) {
    part += run.results->lists_devices() ? Markup{} : verdict_of_run(run, runs.size() == 1);
  }
  part += pictures_of(runs);
  for (const Side& run : runs) {
    const bool listing = run.results->lists_devices();
    part += folded(fmt::format("Every {}{}", listing ? "device" : "figure",
                               runs.size() == 1 ? "" : " of " + run.name),
                   markup("<pre>{}</pre>", report::table(*run.results)), listing);
  }
  return part;
}

}  // namespace

std::string page(std::span<const Side> runs) {
  const measure::Results& first = *runs.front().results;
  const std::string time = plain(first.host.value("time", Json()));
  return whole_page(runs.size() > 1 ? counted(runs.size(), "run")
                                    : first.host_name() + (time.empty() ? "" : ", ") + time,
                    runs_part(runs));
}

std::string page(const Comparison& comparison) {
  Markup items;
  for (const auto& [lead, text] : remarks_on(comparison)) {
    items += item(lead == "unclear" ? "note" : "fail", lead, text);
  }
  std::vector<Line> rows;
  for (const Match& match : comparison.matches) {
    const measure::Row& row = match.row();
    const std::vector<std::string> figures = figures_of(match);
    rows.push_back({match.is_regression() ? "fail" : name_of(match.change),
                    {row.id.device + " " + name_of(row.id), row.unit, figures[0], figures[1],
                     figures[2], name_of(match.change)}});
  }
  std::vector<Line> differences(comparison.differences.size());
  std::ranges::transform(comparison.differences, differences.begin(), [](const Difference& one) {
    return Line{.cells = {one.what, plain(one.before), plain(one.after)}};
  });
  Markup body = verdict_box("Comparison", comparison.passes() ? "pass" : "fail",
                            summary_of(comparison) + " " + allowance_note(comparison), items);
  body += folded("The set-ups differ", table({"in", "old", "new"}, differences), true);
  body += folded("Every row", table({"row", "unit", "old", "new", "change", "verdict"}, rows));
  body += runs_part(std::array{comparison.before, comparison.after});
  return whole_page(comparison.after.name + " against " + comparison.before.name, body);
}

std::string page(const Fleet& fleet) {
  Markup items;
  for (const Suspect& suspect : fleet.suspects) {
    items +=
        item("fail", "odd", name_of(suspect), fmt::to_string(fmt::join(suspect.reasons, "\n")));
  }
  for (const std::string& problem : fleet.bad_files) {
    items += item("fail", "file", problem);
  }
  Markup body = verdict_box("Fleet", fleet.passes() ? "pass" : "fail", summary_of(fleet), items);
  for (const Model& model : fleet.models) {
    std::vector<Spread> spreads = model.spreads;
    std::ranges::stable_partition(spreads, &Spread::is_yardstick);
    std::vector<Range> ranges(spreads.size());
    std::ranges::transform(spreads, ranges.begin(), [](const Spread& spread) {
      const auto [least, low, median, high, most] = spread.values;
      return Range{name_of(spread.id), spread.values,
                   fmt::format("{} {} ({} to {})", format_figure(median), spread.unit,
                               format_figure(least), format_figure(most))};
    });
    body += folded(describe(model),
                   plot("The fleet's spread, within 50% of each median: all devices, and in colour "
                        "the middle 90%",
                        ranges),
                   true);
  }
  return whole_page(counted(fleet.hosts, "host"), body);
}

}  // namespace linerate::report::html
