#pragma once

#include <string>
#include <vector>

#include "measure/benchmark.hpp"

// From the text of a benchmark's flag to its params. Both functions throw `UsageError`.

namespace linerate::cli {

/// Counts without expanding, so that a vast sweep can be refused at once. Words count as one.
long double count_points(const measure::Axis& axis, const std::string& text);

/// An object for each value, to be added to a row's params.
std::vector<measure::Json> parse_params(const measure::Axis& axis, const std::string& text,
                                        const std::vector<unsigned>& numa_nodes);

}  // namespace linerate::cli
