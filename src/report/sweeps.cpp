#include "report/sweeps.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "report/json.hpp"

namespace linerate::report {
namespace {

// A smaller part of the time is lost among the other ways in which sizes differ.
constexpr double least_visible_share = 0.5;

struct Point {
  std::uint64_t bytes;
  double rate;
  double seconds;
};

// The time of the smallest size, less what its bytes cost at the rate by which time grows.
Seconds fixed_cost(const Point& smallest, const Point& largest) {
  const double per_byte = std::max(0.0, largest.seconds - smallest.seconds) /
                          static_cast<double>(largest.bytes - smallest.bytes);
  return Seconds(smallest.seconds - per_byte * static_cast<double>(smallest.bytes));
}

Sweep summarise(measure::Case id, const std::vector<Point>& points) {
  const Point& peak = *std::ranges::max_element(points, {}, &Point::rate);
  const auto near_peak = std::ranges::find_if(
      points, [&](const Point& point) { return point.rate >= near_peak_share * peak.rate; });
  Sweep sweep{.id = std::move(id),
              .peak = peak.rate,
              .peak_bytes = peak.bytes,
              .near_peak_bytes = near_peak != points.end() ? near_peak->bytes : peak.bytes};
  if (const Seconds cost = fixed_cost(points.front(), points.back());
      cost.count() >= least_visible_share * points.front().seconds) {
    sweep.fixed_cost = cost;
  }
  return sweep;
}

}  // namespace

std::string near_peak_title() { return fmt::format("{:.0f}% of peak from", 100 * near_peak_share); }

std::vector<Sweep> summarise_sweeps(const std::vector<measure::Row>& rows,
                                    const std::string& param) {
  std::vector<std::pair<measure::Case, std::vector<Point>>> series;
  std::map<std::string, std::size_t> positions;
  for (const measure::Row& row : rows) {
    const Json bytes = row.id.params.value(param, Json());
    const Json& seconds = row.extra("seconds");
    // A chunk that is larger than the data has not been tried.
    const bool doubtful =
        row.extra("implausible") == true ||
        (param == "bytes" ? row.extra("cache_resident") == true : bytes > row.extra("pass_bytes"));
    // These sizes are working sets, which have no fixed cost to overcome.
    const bool is_a_transfer = row.id.benchmark != "memory" && row.better != "lower";
    if (row.status == measure::Status::ok && is_a_transfer && !doubtful && is_size(bytes) &&
        seconds.is_number()) {
      measure::Case id = row.id;
      id.params.erase(param);
      const auto [position, is_new] = positions.emplace(dump(to_json(id), -1), series.size());
      if (is_new) {
        series.emplace_back(std::move(id), std::vector<Point>{});
      }
      series[position->second].second.push_back({bytes, row.figure.value, seconds});
    }
  }
  std::vector<Sweep> sweeps;
  for (auto& [id, points] : series) {
    std::ranges::sort(points, {}, &Point::bytes);
    if (points.front().bytes != points.back().bytes) {
      sweeps.push_back(summarise(std::move(id), points));
    }
  }
  return sweeps;
}

}  // namespace linerate::report
