#pragma once

#include "measure/result.hpp"

namespace linerate::report {

/// Whatever the device does not report is null.
measure::Json to_json(const device::Info& info);
measure::Json to_json(const device::Bus& bus);

/// Needs only `id`.
device::Info device_from_json(const measure::Json& json);
device::Bus bus_from_json(const measure::Json& json);

}  // namespace linerate::report
