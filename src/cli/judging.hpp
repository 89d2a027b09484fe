#pragma once

#include <optional>
#include <string_view>

#include "cli/arguments.hpp"
#include "report/findings/findings.hpp"
#include "report/thresholds.hpp"

namespace linerate::cli {

/// What the flags say of how results are judged.
struct Judging {
  /// Throws `UsageError`.
  explicit Judging(const Arguments& arguments);

  /// Puts the expected link, if there is one, in place of what `results` had.
  void apply_to(measure::Results& results) const;
  /// Whether a flag asks for saved results to be judged again.
  [[nodiscard]] bool was_asked_for() const {
    return expected_link || least_refused != report::Gravity::fail;
  }
  /// Says on stderr why not.
  [[nodiscard]] bool accepts(const measure::Results& results) const;

  report::Gravity least_refused = report::Gravity::fail;
  std::optional<device::Link> expected_link;
  double threshold = report::threshold::change;
};

/// `gen4x16`, `Gen4 x16`, `PCIe 4.0 x16`. Throws `UsageError`.
device::Link parse_link(std::string_view text);

}  // namespace linerate::cli
