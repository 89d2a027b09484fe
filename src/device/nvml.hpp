#pragma once

#include <string>

#include "device/info.hpp"

// What NVIDIA's management library adds. It is loaded on first use. Where it is missing or refuses
// a query, as on Jetson, under MIG and in some containers, the answer is empty.

namespace linerate::device::nvml {

std::string driver_version();

bool confidential_computing();

struct MemoryBus {
  unsigned clock_mhz = 0;
  unsigned bits = 0;
};
MemoryBus memory_bus(const std::string& pci_address);

/// The link to the host as it is now: chip-to-chip where there is one, else PCIe.
Link link(const std::string& pci_address);

std::optional<NvLinks> nvlinks(const std::string& pci_address);

/// Its state now. The calling process is taken to have the GPU open.
std::optional<Health> health(const std::string& pci_address);

}  // namespace linerate::device::nvml
