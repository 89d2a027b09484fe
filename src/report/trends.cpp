#include "report/trends.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "measure/statistics.hpp"
#include "report/json.hpp"
#include "report/thresholds.hpp"

namespace linerate::report {
namespace {

using measure::Period;
using measure::Row;

std::vector<double> means_of(std::span<const Period> periods) {
  std::vector<double> means(periods.size());
  std::ranges::transform(periods, means.begin(), &Period::mean);
  return means;
}

std::optional<Drift> find_drift(std::span<const Period> history) {
  if (history.size() < threshold::fewest_periods_for_drift) {
    return std::nullopt;
  }
  const std::vector<double> early = means_of(history.first(history.size() / 4));
  const std::vector<double> late = means_of(history.last(history.size() / 4));
  Drift drift{.first = measure::percentile(early, 50), .last = measure::percentile(late, 50)};
  // Noise moves the medians too, and leaves the two quarters overlapping.
  const bool apart = measure::percentile(early, 10) > measure::percentile(late, 90) ||
                     measure::percentile(late, 10) > measure::percentile(early, 90);
  if (!apart || !(std::abs(drift.last / drift.first - 1) >= threshold::drift)) {
    return std::nullopt;
  }
  // Counting is not misled by a dip before the change.
  const auto before = std::ranges::count_if(history, [&](const Period& period) {
    return std::abs(period.mean - drift.first) < std::abs(period.mean - drift.last);
  });
  drift.since_seconds = history[static_cast<std::size_t>(before)].from_seconds;
  return drift;
}

// After a drift, the slower of its two levels is no dip.
std::vector<Dip> find_dips(const Row& row, const std::optional<Drift>& drift) {
  const double usual = drift ? std::min(row.speed_of(drift->first), row.speed_of(drift->last))
                             : row.speed_of(row.figure.value);
  std::vector<Dip> dips;
  bool in_dip = false;
  for (const Period& period : row.figure.history) {
    const bool low = row.speed_of(period.worst) < (1 - threshold::dip) * usual;
    if (low && !in_dip) {
      dips.push_back({period.from_seconds, period.to_seconds, period.worst, period.worst_seconds});
    } else if (low) {
      Dip& dip = dips.back();
      dip.to_seconds = period.to_seconds;
      if (row.speed_of(period.worst) < row.speed_of(dip.worst)) {
        dip.worst = period.worst;
        dip.worst_seconds = period.worst_seconds;
      }
    }
    in_dip = low;
  }
  return dips;
}

}  // namespace

std::vector<Trend> find_trends(const std::vector<Row>& rows) {
  std::vector<Trend> trends;
  for (const Row& row : rows) {
    Trend trend{.row = &row, .drift = find_drift(row.figure.history)};
    trend.dips = find_dips(row, trend.drift);
    if (row.is_ok() && (trend.drift || !trend.dips.empty())) {
      trends.push_back(std::move(trend));
    }
  }
  return trends;
}

Json to_json(const Trend& trend) {
  Json json = to_json(trend.row->id);
  json["drift"] = trend.drift ? Json{{"first", trend.drift->first},
                                     {"last", trend.drift->last},
                                     {"since_seconds", trend.drift->since_seconds}}
                              : Json();
  json["dips"] = Json::array();
  for (const Dip& dip : trend.dips) {
    json["dips"].push_back({{"from_seconds", dip.from_seconds},
                            {"to_seconds", dip.to_seconds},
                            {"worst", dip.worst},
                            {"worst_seconds", dip.worst_seconds}});
  }
  return json;
}

}  // namespace linerate::report
