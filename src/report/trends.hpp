#pragma once

#include <optional>
#include <vector>

#include "measure/result.hpp"

// What the history of a soaked row shows.

namespace linerate::report {

/// A stretch in which the figure fell well short of the row's median.
struct Dip {
  double from_seconds = 0;
  double to_seconds = 0;
  double worst = 0;
  double worst_seconds = 0;
};

/// A lasting change, from the first quarter of the run to the last.
struct Drift {
  double first = 0;
  double last = 0;
  double since_seconds = 0;  ///< From when the figure was nearer to `last`.
};

struct Trend {
  const measure::Row* row = nullptr;
  std::optional<Drift> drift;
  std::vector<Dip> dips;
};

/// For the rows that drifted or dipped.
std::vector<Trend> find_trends(const std::vector<measure::Row>& rows);

measure::Json to_json(const Trend& trend);

}  // namespace linerate::report
