#pragma once

#include <vector>

#include "cli/plan.hpp"
#include "cli/worker.hpp"

namespace linerate::cli {

/// Measures every row once, or again and again for the plan's duration, and watches the devices'
/// health meanwhile. `Interrupted` leaves in `results` what has finished.
void run_plan(Worker& worker, const Plan& plan, std::vector<device::Info> seats,
              measure::Results& results);

}  // namespace linerate::cli
