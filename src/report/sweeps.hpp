#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/units.hpp"
#include "measure/result.hpp"

namespace linerate::report {

inline constexpr double near_peak_share = 0.9;

/// The title of a column of `near_peak_bytes`.
std::string near_peak_title();

/// What rows that differ only in one size say together.
struct Sweep {
  measure::Case id;  ///< Without that param.
  /// For a sweep of `bytes`. Nothing if even the smallest size is too large to show it.
  std::optional<Seconds> fixed_cost;
  double peak = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t near_peak_bytes = 0;  ///< The smallest size with `near_peak_share` of the peak.
};

/// One for each series of two or more measured sizes in `param`, in the order of the rows. Rows
/// that are implausible are left out, and from sweeps of `bytes` those that are cache-resident.
std::vector<Sweep> summarise_sweeps(const std::vector<measure::Row>& rows,
                                    const std::string& param = "bytes");

}  // namespace linerate::report
