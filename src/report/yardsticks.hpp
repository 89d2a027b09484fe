#pragma once

#include <string>
#include <vector>

#include "measure/result.hpp"

// Which figures speak of the hardware, and which of the host as well.

namespace linerate::report {

/// In any direction, and by any method.
bool is_large_pinned_transfer(const measure::Row& row);

/// Such a transfer in one direction by the driver, or a large sweep of device memory: what
/// nothing but the link or the memory should hold back.
bool is_yardstick(const measure::Row& row);

/// The best verified yardstick for each direction, and for each way of sweeping the memory.
std::vector<const measure::Row*> yardsticks_of(const measure::Results& results,
                                               const device::Info& info);

/// Whether the figure depends on the host's cores or on its memory's load, and so on whatever else
/// runs there.
bool is_paced_by_host(const measure::Row& row);

}  // namespace linerate::report
