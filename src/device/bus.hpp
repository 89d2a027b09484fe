#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "device/info.hpp"

// The GPUs that the machine has, whatever their drivers say.

namespace linerate::device {

inline constexpr const char* nvidia = "NVIDIA";

struct BusGpu {
  std::string pci_address;
  std::string vendor;
  std::string driver;     ///< The kernel's. Empty if none is bound.
  std::string model;      ///< Its PCI device id.
  bool display = false;   ///< It is a display adapter, and not only a processor.
  bool built_in = false;  ///< It is part of the host's processor.
  std::string found_as;   ///< The id of a device at this address, if a back end has listed one.
};

struct Bus {
  std::vector<BusGpu> gpus;
  /// GPUs that a back end has listed at none of these addresses. Each could be any that has a
  /// driver.
  unsigned unplaced = 0;
  /// What may keep GPUs from this process: variables, a container, a scheduler's job.
  std::vector<std::string> confined_by;
};

/// Reads sysfs, and touches no GPU. `listed` is what the back ends have found. `root` is where /sys
/// is.
Bus survey_bus(const std::vector<Info>& listed, const std::filesystem::path& root = "/");

}  // namespace linerate::device
