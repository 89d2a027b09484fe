#include "report/trend_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/thresholds.hpp"

namespace linerate::report {

using measure::Row;

std::string describe(const Drift& drift, const Row& row) {
  return fmt::format("drifted from {} to {} {} ({:+.0f}%), from {} on", format_figure(drift.first),
                     format_figure(drift.last), row.unit, 100 * (drift.last / drift.first - 1),
                     format_clock_time(Seconds(drift.since_seconds)));
}

std::string describe(std::vector<Dip> dips, const Row& row) {
  constexpr std::size_t most_named = 3;
  const std::size_t count = dips.size();
  std::ranges::sort(dips, {}, [&](const Dip& dip) { return row.speed_of(dip.worst); });
  dips.resize(std::min(count, most_named));
  std::ranges::sort(dips, {}, &Dip::worst_seconds);
  std::vector<std::string> named(dips.size());
  std::ranges::transform(dips, named.begin(), [](const Dip& dip) {
    return fmt::format("{} at {}", format_figure(dip.worst),
                       format_clock_time(Seconds(dip.worst_seconds)));
  });
  return fmt::format("dipped from {} {} to {}{}", format_figure(row.figure.value), row.unit,
                     fmt::join(named, ", "),
                     count > most_named ? fmt::format(", of {} dips", count) : "");
}

std::string trend_table(const measure::Results& results) {
  Json rounds;
  for (const Row& row : results.rows) {
    rounds = std::max(rounds, row.extra("rounds"));  // Null is below any number.
  }
  if (!rounds.is_number()) {
    return "";
  }
  std::string lines;
  for (const auto& [row, drift, dips] : find_trends(results.rows)) {
    const std::string name = fmt::format("{} {}: ", row->id.device, name_of(row->id));
    lines += drift ? wrap("  - ", name + describe(*drift, *row)) : "";
    lines += dips.empty() ? "" : wrap("  - ", name + describe(dips, *row));
  }
  const bool enough = rounds >= threshold::fewest_periods_for_drift;
  if (lines.empty()) {
    lines = enough ? "  No figure drifted or dipped.\n" : "  No figure dipped.\n";
  }
  return fmt::format("\nsoak, in {} round{}; each figure is the median over them\n{}{}",
                     plain(rounds), rounds == 1 ? "" : "s", lines,
                     enough ? ""
                            : fmt::format("  Drift shows from {} rounds on; raise --duration.\n",
                                          threshold::fewest_periods_for_drift));
}

}  // namespace linerate::report
