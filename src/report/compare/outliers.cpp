// The statistic is a figure's distance from the median, in median deviations, on a scale of
// logarithms. Neither moves while fewer than half of the figures are odd.

#include "report/compare/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "measure/statistics.hpp"
#include "report/labels.hpp"
#include "report/thresholds.hpp"
#include "report/yardsticks.hpp"

namespace linerate::report {
namespace {

using Sample = FleetCensus::Sample;
using Series = FleetCensus::Series;
constexpr std::uint32_t nobody = FleetCensus::nobody;

// Where logarithms of speeds lie, and how they scatter.
struct Norm {
  explicit Norm(const std::vector<double>& speeds)
      // Of two middle ones the faster, so that the slower half of a split fleet is the odd one.
      : centre(measure::percentile(speeds, 51)),
        // The factor makes it the standard deviation, for figures that are normal.
        scatter(1.4826 * measure::median_deviation(speeds, centre)),
        doubt(1 + threshold::doubt_of_few / (static_cast<double>(speeds.size()) - 1)) {}

  double centre;
  double scatter;
  double doubt;          // A few figures may lie this much closer together by luck.
  double allowance = 0;  // On top of the threshold.
};

struct Rule {
  double threshold;
  double deviations;

  [[nodiscard]] bool is_broken_by(double speed, double best_speed, const Norm& norm) const {
    return std::exp(best_speed - norm.centre) <= 1 - threshold - norm.allowance &&
           norm.centre - speed >
               std::min(deviations * norm.scatter, -std::log(threshold::least_share_by_chance));
  }
};

double log_speed(const Series& series, double value) {
  return std::log(series.example.speed_of(value));
}

// The CPU devices of one host are one piece of hardware, which they take turns at or fight over.
bool can_be_judged(const Series& series, const FleetCensus& census) {
  const Sample& first = series.samples.front();
  const bool one_host =
      std::ranges::count(series.samples, first.host, &Sample::host) == std::ssize(series.samples);
  const bool on_cpu = first.gpu == nobody || census.gpus[first.gpu].info.is_cpu();
  return series.samples.size() >= threshold::fewest_in_fleet && !(one_host && on_cpu);
}

// Rows that the host paces scatter each in its own way. The others are much alike, so that their
// typical scatter is known well even in a small fleet.
std::map<const Series*, Norm> norms_of(const FleetCensus& census) {
  std::map<const Series*, Norm> norms;
  std::vector<double> paced{0};
  std::vector<double> others{0};
  for (const Series& series : census.series) {
    if (can_be_judged(series, census)) {
      std::vector<double> speeds(series.samples.size());
      std::ranges::transform(series.samples, speeds.begin(),
                             [&](const Sample& one) { return log_speed(series, one.value); });
      const Norm& norm = norms.emplace(&series, Norm(speeds)).first->second;
      (is_paced_by_host(series.example) ? paced : others).push_back(norm.doubt * norm.scatter);
    }
  }
  const double typical_paced = measure::percentile(paced, 51);
  const double typical_other = measure::percentile(others, 51);
  for (auto& [series, norm] : norms) {
    const bool is_paced = is_paced_by_host(series->example);
    norm.scatter = is_paced ? std::max(norm.doubt * norm.scatter, typical_paced)
                            : std::max(norm.scatter, typical_other);
    if (is_paced || is_large_pinned_transfer(series->example)) {
      norm.allowance = std::min(threshold::times_the_scatter * typical_paced,
                                threshold::largest_fleet_allowance);
    }
  }
  return norms;
}

struct Odd {
  const Series* series;
  Sample sample;
  double centre;

  [[nodiscard]] Outlier blaming(std::uint32_t gpu, const FleetCensus& census) const {
    const measure::Row& row = series->example;
    measure::Case id = row.id;
    id.params.erase("peer");
    const auto name = [&](std::uint32_t one) { return census.gpus[one].info.id(); };
    const double share = std::exp(log_speed(*series, sample.value) - centre);
    return {sample.host, gpu, 1 - share,
            fmt::format("{}{} is {} {}, {:.0f}% slower than the median of {}", name_of(id),
                        sample.peer == nobody || sample.gpu == nobody
                            ? ""
                            : fmt::format(" of {} with {}", name(sample.gpu), name(sample.peer)),
                        format_figure(sample.value), row.unit, 100 * (1 - share),
                        format_figure(row.speed_of(std::exp(centre))))};
  }
};

// A slow GPU also slows its pairs and its node's totals, which must not cast blame on the others.
void add_joint_outliers(std::vector<Outlier>& found, const std::vector<Odd>& joint,
                        const FleetCensus& census) {
  std::map<std::uint32_t, std::size_t> evidence;
  std::set<std::uint32_t> explained_hosts;
  for (const Outlier& outlier : found) {
    evidence[outlier.gpu] = joint.size();
  }
  for (const Odd& odd : joint) {
    ++evidence[odd.sample.gpu];
    ++evidence[odd.sample.peer];
  }
  evidence[nobody] = 0;
  for (const Odd& odd : joint) {
    if (const Sample& one = odd.sample; one.gpu != nobody) {
      found.push_back(
          odd.blaming(evidence[one.peer] > evidence[one.gpu] ? one.peer : one.gpu, census));
    }
  }
  for (const Outlier& outlier : found) {
    explained_hosts.insert(outlier.host);
  }
  for (const Odd& odd : joint) {
    if (!explained_hosts.contains(odd.sample.host)) {
      found.push_back(odd.blaming(nobody, census));
    }
  }
}

// By model and benchmark, and then by GPU: how far its figures lie from their centres.
using Offsets =
    std::map<std::pair<std::string, std::string>, std::map<std::uint32_t, std::vector<double>>>;

// A GPU that is a little slow in all of a benchmark's rows may stand out in none of them.
void add_broad_outliers(std::vector<Outlier>& found, const Offsets& offsets, const Rule& rule,
                        const FleetCensus& census) {
  std::set<std::uint32_t> named;
  for (const Outlier& outlier : found) {
    named.insert(outlier.gpu);
  }
  for (const auto& [kind, by_gpu] : offsets) {
    std::vector<double> medians(by_gpu.size());
    std::ranges::transform(by_gpu, medians.begin(),
                           [](const auto& one) { return measure::percentile(one.second, 51); });
    if (medians.size() < threshold::fewest_for_broad_outliers) {
      continue;
    }
    Norm norm(medians);
    norm.scatter *= norm.doubt;
    for (auto median = medians.begin(); const auto& [gpu, rows] : by_gpu) {
      const double shortfall = 1 - std::exp(*median - norm.centre);
      if (rows.size() > 1 && !named.contains(gpu) && rule.is_broken_by(*median, *median, norm)) {
        found.push_back({census.gpus[gpu].host, gpu, shortfall,
                         fmt::format("{} is {:.0f}% slower than the median, over its {} rows",
                                     kind.second, 100 * shortfall, rows.size())});
      }
      ++median;
    }
  }
}

}  // namespace

std::vector<Outlier> find_outliers(const FleetCensus& census, double threshold) {
  const std::map<const Series*, Norm> norms = norms_of(census);
  double figures = 1;
  for (const auto& [series, norm] : norms) {
    figures += static_cast<double>(series->samples.size());
  }
  const Rule rule{threshold,
                  std::sqrt(2 * std::log(figures)) + threshold::deviations_beyond_chance};
  std::vector<Outlier> found;
  std::vector<Odd> joint;
  Offsets offsets;
  for (const auto& [series, norm] : norms) {
    auto& by_gpu = offsets[{series->model, series->example.id.benchmark}];
    for (const Sample& sample : series->samples) {
      const double speed = log_speed(*series, sample.value);
      const bool own = !series->example.spans_devices() && sample.gpu != nobody;
      if (own) {
        by_gpu[sample.gpu].push_back(speed - norm.centre);
      }
      // A few samples at the host's pace are only roughly right.
      const double doubt = sample.has_interval || !is_paced_by_host(series->example)
                               ? 0
                               : threshold::largest_allowance;
      if (rule.is_broken_by(speed, log_speed(*series, sample.best) + doubt, norm)) {
        const Odd odd{series, sample, norm.centre};
        own ? found.push_back(odd.blaming(sample.gpu, census)) : joint.push_back(odd);
      }
    }
  }
  add_broad_outliers(found, offsets, rule, census);
  add_joint_outliers(found, joint, census);
  return found;
}

}  // namespace linerate::report
