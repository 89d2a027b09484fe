#pragma once

#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "measure/benchmark.hpp"
#include "measure/sampling.hpp"

namespace linerate::cli {

inline constexpr int most_points = 10'000;
/// Their JSON stays below the size that `linerate report` reads.
inline constexpr std::size_t most_rows = 250'000;

/// One benchmark, with the values that its flags take in this run.
struct Request {
  const measure::Benchmark* benchmark = nullptr;
  std::vector<std::vector<measure::Json>> values;  ///< For each axis, the params that it can give.
  std::vector<std::string> methods;
  bool methods_named = false;
  bool preset = false;  ///< Its points stand in place of the values.

  /// Every combination. A sweep of the innermost axis stays together.
  [[nodiscard]] std::vector<measure::Case> cases_for(const device::Info& info) const;
};

/// What to measure. It is made, and so checked, before any driver is loaded.
struct Plan {
  std::vector<Request> requests;
  measure::StopRule rule;
  measure::Recording recording;
  Seconds timeout{};
  bool timeout_named = false;

  [[nodiscard]] Seconds timeout_for(const measure::Benchmark& benchmark,
                                    const measure::Case& asked) const;
  /// Throws `UsageError` for more than `most_rows`, among which recorded chunks count.
  void check_row_count(const std::vector<device::Info>& devices) const;
};

/// Throws `UsageError`.
Plan make_plan(const Arguments& arguments, const std::vector<unsigned>& numa_nodes);

}  // namespace linerate::cli
