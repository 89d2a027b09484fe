#pragma once

#include <string>

#include "cli/arguments.hpp"
#include "measure/result.hpp"

// The commands that read saved results, and need no device. They give the exit status.

namespace linerate::cli {

/// Throws `UsageError`.
measure::Results load_input(const std::string& file);

int report_saved(const Arguments& arguments);

int compare_saved(const Arguments& arguments);

}  // namespace linerate::cli
