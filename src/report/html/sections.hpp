#pragma once

#include <span>
#include <vector>

#include "report/compare/comparison.hpp"
#include "report/figure_table.hpp"
#include "report/html/markup.hpp"
#include "report/labels.hpp"

namespace linerate::report::html {

/// A section for each benchmark, with curves for its sweeps and bars for their ends. The rows must
/// have been measured. `levels` follows the latencies.
Markup benchmark_sections(const std::vector<Rows>& rows_by_run, std::span<const Side> runs,
                          const Markup& levels = {});

/// What the rows of a sweep over `param` have in common.
Labels labels_without(const std::string& param, const measure::Row& row);

}  // namespace linerate::report::html
