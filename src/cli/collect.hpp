#pragma once

#include "cli/plan.hpp"
#include "cli/ranks.hpp"
#include "cli/selection.hpp"
#include "cli/worker.hpp"

// Both functions add to `results` as they go, so that `Interrupted` leaves what has finished.
// They throw `NoDevice`, or `UsageError` for a device that does not exist.

namespace linerate::cli {

/// All of them, if `selection` is null.
void collect_devices(Worker& worker, const Selection* selection, measure::Results& results);

/// Those that this process is to measure. There are none if other ranks have taken them all.
std::vector<device::Info> open_seats(Worker& worker, const Selection& selection, const Plan& plan,
                                     Neighbours& neighbours, measure::Results& results);

}  // namespace linerate::cli
