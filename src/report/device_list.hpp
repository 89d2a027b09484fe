#pragma once

#include <string>
#include <vector>

#include "device/info.hpp"

namespace linerate::report {

/// "PCIe 5.0 x16".
std::string pcie_name(const device::Link& link);

/// Its kind, what it trained to, and its limit.
std::string describe_link(const device::Link& link);

/// One line, such as heads a device's results.
std::string describe_device(const device::Info& info);

/// The table of `linerate devices`: a numbered block for each device.
std::string device_list(const std::vector<device::Info>& devices);

}  // namespace linerate::report
