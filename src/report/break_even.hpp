#pragma once

#include <string>
#include <vector>

#include "measure/result.hpp"

namespace linerate::report {

/// For rows that dispatch children: the length of task below which each method's overhead is more
/// than half of the time. Empty for other rows.
std::string break_even_table(const std::vector<measure::Row>& rows);

}  // namespace linerate::report
