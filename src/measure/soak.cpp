#include "measure/soak.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "measure/statistics.hpp"

namespace linerate::measure {
namespace {

Period merge(const Period& early, const Period& late, const Row& row) {
  const Period& worse = row.speed_of(late.worst) < row.speed_of(early.worst) ? late : early;
  const std::uint64_t rounds = early.rounds + late.rounds;
  const double late_share = static_cast<double>(late.rounds) / static_cast<double>(rounds);
  return {.from_seconds = early.from_seconds,
          .to_seconds = late.to_seconds,
          .rounds = rounds,
          .mean = early.mean + late_share * (late.mean - early.mean),
          .worst = worse.worst,
          .worst_seconds = worse.worst_seconds};
}

void take_median_of_history(Row& row, double precision) {
  Figure& figure = row.figure;
  std::vector<double> means(figure.history.size());
  std::ranges::transform(figure.history, means.begin(), &Period::mean);
  Estimate estimate = estimate_median(means);
  if (const Json seconds = row.extra("seconds"); seconds.is_number()) {
    figure.extras["seconds"] =
        seconds.get<double>() * row.speed_of(figure.value) / row.speed_of(estimate.median);
  }
  // Too few rounds for an interval of their own: the one that holds all of theirs stands.
  estimate.interval = estimate.interval ? estimate.interval : figure.interval;
  figure.value = estimate.median;
  figure.interval = estimate.interval;
  figure.extras["converged"] = estimate.within(precision);
}

}  // namespace

void Soak::Series::add_figure(const Figure& figure, Seconds at) {
  auto& hull = row.figure.interval;
  if (hull && figure.interval) {
    hull = {std::min((*hull)[0], (*figure.interval)[0]),
            std::max((*hull)[1], (*figure.interval)[1])};
  } else {
    hull.reset();
  }
  std::vector<Period>& history = row.figure.history;
  row.figure.samples += history.empty() ? 0 : figure.samples;
  const Period round{at.count(), at.count(), 1, figure.value, figure.value, at.count()};
  if (!history.empty() && history.back().rounds < rounds_per_period) {
    history.back() = merge(history.back(), round, row);
    return;
  }
  if (history.size() == most_periods) {
    for (std::size_t pair = 0; pair < most_periods / 2; ++pair) {
      history[pair] = merge(history[2 * pair], history[2 * pair + 1], row);
    }
    history.resize(most_periods / 2);
    rounds_per_period *= 2;
  }
  history.push_back(round);
}

void Soak::add(Row row, Seconds at) {
  const std::string key = row.id.benchmark + row.id.device + row.id.method + row.id.params.dump();
  const auto [position, is_new] = positions_.emplace(key, series_.size());
  Series& series = is_new ? series_.emplace_back() : series_[position->second];
  ++series.rounds;
  series.skipped_rounds += row.status == Status::skipped ? 1 : 0;
  if (row.status == Status::failed && ++series.failed_rounds == 1) {
    row.reason = fmt::format("at {}: {}", format_clock_time(at), row.reason);
    series.row = std::move(row);
    return;
  }
  if (is_new || series.row.status == Status::skipped) {
    series.row = row;
  }
  if (row.status == Status::ok && series.row.status == Status::ok) {
    series.add_figure(row.figure, at);
  }
}

std::vector<Row> Soak::rows(double precision) const {
  std::vector<Row> rows;
  for (const Series& series : series_) {
    Row& row = rows.emplace_back(series.row);
    row.figure.extras["rounds"] = series.rounds;
    row.figure.extras["skipped_rounds"] = series.skipped_rounds;
    if (row.status == Status::ok) {
      take_median_of_history(row, precision);
    } else if (row.status == Status::failed) {
      row.reason +=
          fmt::format(" (failed in {} of {} rounds)", series.failed_rounds, series.rounds);
    }
  }
  return rows;
}

}  // namespace linerate::measure
