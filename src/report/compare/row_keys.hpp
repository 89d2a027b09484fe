#pragma once

#include <functional>
#include <string>
#include <vector>

#include "measure/result.hpp"

namespace linerate::report {

/// What a device is called in the key of a row.
using DeviceNames = std::function<std::string(const std::string& id, const measure::Row& row)>;

/// For each row, a text that the same row of another file also has, if `names` calls their devices
/// alike. It does not depend on the order of params or devices, or on how numbers were spelled.
std::vector<std::string> row_keys(const std::vector<measure::Row>& rows, const DeviceNames& names);

}  // namespace linerate::report
