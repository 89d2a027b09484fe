#pragma once

#include <string>
#include <vector>

#include "report/trends.hpp"

namespace linerate::report {

/// "drifted from 55.0 to 48.4 GB/s (-12%), from 0:03:10 on".
std::string describe(const Drift& drift, const measure::Row& row);
/// "dipped from 55.0 GB/s to 30.1 at 0:00:12". Of many, it names the deepest.
std::string describe(std::vector<Dip> dips, const measure::Row& row);

/// The part of the table on a soak. Empty for any other run.
std::string trend_table(const measure::Results& results);

}  // namespace linerate::report
