#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "measure/result.hpp"

namespace linerate::report {

/// What became of a row. `failed` and `skipped` are its new status.
enum class Change : std::uint8_t {
  slower,
  failed,
  skipped,
  missing,
  faster,
  unclear,
  same,
  recovered,
  added
};

constexpr auto names_for(Change /*tag*/) {
  return std::array{"slower",  "failed", "skipped",   "missing", "faster",
                    "unclear", "same",   "recovered", "added"};
}

struct Match {
  const measure::Row* before = nullptr;  ///< One of the two may be null.
  const measure::Row* after = nullptr;
  Change change = Change::unclear;
  double needed = 0;  ///< How far apart the intervals had to be.

  [[nodiscard]] const measure::Row& row() const { return before != nullptr ? *before : *after; }
  [[nodiscard]] bool has_figures() const {
    return before != nullptr && after != nullptr && before->is_ok() && after->is_ok();
  }
  /// Of the value, as a share of the old one. It needs figures.
  [[nodiscard]] double difference() const { return after->figure.value / before->figure.value - 1; }
  [[nodiscard]] bool is_regression() const {
    return before != nullptr && before->is_ok() && change <= Change::missing;
  }
};

/// Something in which the two set-ups differ.
struct Difference {
  std::string what;
  measure::Json before;
  measure::Json after;
};

struct Side {
  std::string name;
  const measure::Results* results = nullptr;
};

/// It points into the results of its sides.
struct Comparison {
  Side before;
  Side after;
  double threshold = 0;
  double unrest = 0;  ///< How much the typical row that the host paces varies.
  std::vector<Difference> differences;
  std::vector<Match> matches;

  /// The rows that have a figure on both sides.
  [[nodiscard]] std::size_t compared() const;
  [[nodiscard]] std::size_t regressions() const;
  [[nodiscard]] bool passes() const { return compared() > 0 && regressions() == 0; }
};

/// For each device of `before`, the one of `after` that stands for it, or null. It goes by back end
/// and UUID, and else by name and order.
std::vector<const device::Info*> match_devices(const measure::Results& before,
                                               const measure::Results& after);

Comparison compare_runs(const Side& before, const Side& after, double threshold);

/// The same for two results of `part_of`, whose devices stand for each other.
Comparison compare_devices(const Side& before, const Side& after, double threshold);

/// One device, with the rows that it has on its own.
measure::Results part_of(const measure::Results& results, const device::Info& info);

}  // namespace linerate::report
