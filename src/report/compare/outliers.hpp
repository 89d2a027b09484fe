#pragma once

#include <string>
#include <vector>

#include "report/compare/fleet_census.hpp"

namespace linerate::report {

struct Outlier {
  std::uint32_t host = 0;
  std::uint32_t gpu = FleetCensus::nobody;
  double shortfall = 0;  ///< The share of the usual speed that it lacks.
  std::string text;
};

/// The figures that are slower than their like by `threshold`, and by more than chance explains.
std::vector<Outlier> find_outliers(const FleetCensus& census, double threshold);

}  // namespace linerate::report
