#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace linerate::measure {
namespace {

// The largest rank for which "fewer than this many samples fall below the true median" has a
// chance of 2.5% at most. That count is binomial.
std::size_t outer_rank(std::size_t samples) {
  const auto n = static_cast<double>(samples);
  double log_chance = -n * std::numbers::ln2;  // In logarithms, since 2^-n underflows.
  double tail = 0;
  for (std::size_t below = 0;; ++below) {
    tail += std::exp(log_chance);
    if (tail > 0.025) {
      return below;
    }
    const auto k = static_cast<double>(below);
    log_chance += std::log((n - k) / (k + 1));
  }
}

}  // namespace

bool Estimate::within(double precision) const {
  return interval && spread(median, *interval) <= precision;
}

Estimate estimate_median(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t n = samples.size();
  Estimate estimate{.median = (samples[(n - 1) / 2] + samples[n / 2]) / 2, .samples = n};
  if (const std::size_t rank = outer_rank(n); rank > 0) {
    estimate.interval = {samples[rank - 1], samples[n - rank]};
  }
  return estimate;
}

double percentile(std::vector<double> samples, unsigned percent) {
  const auto rank = static_cast<std::ptrdiff_t>((samples.size() * percent + 99) / 100);
  const auto found = samples.begin() + std::max<std::ptrdiff_t>(rank - 1, 0);
  std::ranges::nth_element(samples, found);
  return *found;
}

double median_deviation(std::vector<double> samples, double centre) {
  for (double& sample : samples) {
    sample = std::abs(sample - centre);
  }
  return percentile(std::move(samples), 50);
}

double spread(double value, const std::array<double, 2>& interval) {
  return std::max(interval[1] / value, value / interval[0]) - 1;
}

}  // namespace linerate::measure
