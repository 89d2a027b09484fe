#pragma once

#include <string>

#include "measure/result.hpp"

namespace linerate::report {

/// The rows' timelines in the Trace Event format, which Perfetto opens. Each row is a process, and
/// each kind of work one of its threads.
std::string trace(const measure::Results& results);

}  // namespace linerate::report
