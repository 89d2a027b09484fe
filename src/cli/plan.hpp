#pragma once

#include <vector>

#include "cli/arguments.hpp"
#include "cli/request.hpp"
#include "measure/sampling.hpp"

namespace linerate::cli {

/// What to measure. It is made, and so checked, before any driver is loaded.
struct Plan {
  std::vector<Request> requests;
  measure::StopRule rule;
  measure::Recording recording;
  Seconds timeout{};
  bool timeout_named = false;
  std::optional<Seconds> duration;  ///< For a soak.

  [[nodiscard]] Seconds timeout_for(const measure::Benchmark& benchmark,
                                    const measure::Case& asked) const;
  /// Throws `UsageError` for more than `most_rows`, among which recorded chunks count.
  /// A soak may have fewer.
  void check_row_count(const std::vector<device::Info>& seats) const;
};

/// Throws `UsageError`.
Plan make_plan(const Arguments& arguments, const std::vector<unsigned>& numa_nodes);

}  // namespace linerate::cli
