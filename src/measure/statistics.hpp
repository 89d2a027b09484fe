#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace linerate::measure {

struct Estimate {
  double median = 0;
  /// Holds the true median with 95% confidence or more. Under six samples no such interval exists.
  std::optional<std::array<double, 2>> interval;
  std::uint64_t samples = 0;

  /// Whether both ends of the interval are within a share `precision` of the median.
  [[nodiscard]] bool within(double precision) const;
};

/// The interval comes from order statistics (it inverts the sign test), so it assumes no
/// distribution, and outliers do not move it. `samples` must not be empty.
Estimate estimate_median(std::vector<double> samples);

/// The least sample that `percent` of them do not exceed. They must not be empty.
double percentile(std::vector<double> samples, unsigned percent);

/// The median distance of `samples` from `centre`; of two middle ones, the lesser.
double median_deviation(std::vector<double> samples, double centre);

/// By what share the further end of `interval` differs from `value`. Times and the rates made
/// from them have the same spread.
double spread(double value, const std::array<double, 2>& interval);

}  // namespace linerate::measure
