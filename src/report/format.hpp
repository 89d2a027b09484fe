#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/compare/comparison.hpp"
#include "report/compare/fleet.hpp"

namespace linerate::report {

/// What a command has to show: runs, a comparison, a fleet, or one run and its comparison with a
/// baseline.
struct Report {
  std::vector<Side> runs;
  const Comparison* comparison = nullptr;
  const Fleet* fleet = nullptr;
};

struct Format {
  std::string_view name;
  std::string_view extension;
  bool takes_several_runs;
  bool takes_comparisons;  ///< Without a run, and fleets too.
  std::string (*render)(const Report& report);
};

/// The first is the default.
std::span<const Format> formats();

/// It shows what only a run that was asked for it has, so `--format` does not offer it.
const Format& trace_format();

}  // namespace linerate::report
