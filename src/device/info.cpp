#include "device/info.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "host/units.hpp"

namespace linerate::device {
namespace {

bool same_hardware(const Info& a, const Info& b) {
  // One driver lists a device once; MIG slices share a PCI address and are different devices.
  if (a.is_cpu() || a.platform_index == b.platform_index) {
    return false;
  }
  return (!a.uuid.empty() && a.uuid == b.uuid) ||
         (!a.pci_address.empty() && a.pci_address == b.pci_address);
}

}  // namespace

std::string Info::id() const { return fmt::format("{}:{}", name_of(backend), index); }

std::string_view name_of(Backend backend) { return backend == Backend::cuda ? "cuda" : "opencl"; }

std::optional<double> Info::memory_limit() const {
  if (memory_clock_mhz == 0 || memory_bus_bits == 0 || can(Ability::shares_host_memory)) {
    return std::nullopt;
  }
  constexpr double transfers_per_clock = 2;
  return gigabytes_per_second(transfers_per_clock * memory_clock_mhz * 1e6 * memory_bus_bits / 8,
                              Seconds(1));
}

void mark_twins(std::vector<Info>& devices) {
  for (auto device = devices.begin(); device != devices.end(); ++device) {
    const auto is_twin = [&](const Info& other) { return same_hardware(*device, other); };
    auto twin = std::find_if(devices.begin(), device, [&](const Info& other) {
      return is_twin(other) && other.uuid == device->uuid;
    });
    if (twin == device) {
      twin = std::find_if(devices.begin(), device, is_twin);
    }
    device->same_as = twin != device ? twin->id() : "";
  }
}

std::string format_uuid(const void* sixteen_bytes) {
  const std::span bytes(static_cast<const unsigned char*>(sixteen_bytes), 16);
  const auto part = [&](std::size_t start, std::size_t count) {
    return fmt::format("{:02x}", fmt::join(bytes.subspan(start, count), ""));
  };
  return fmt::format("{}-{}-{}-{}-{}", part(0, 4), part(4, 2), part(6, 2), part(8, 2), part(10, 6));
}

std::string format_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

}  // namespace linerate::device
