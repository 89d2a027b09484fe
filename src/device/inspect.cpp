#include "device/inspect.hpp"

#include <algorithm>

#include "device/drain.hpp"
#include "device/link.hpp"
#include "device/nvml.hpp"

namespace linerate::device {
namespace {

// Fast links are busy for 10 ms with these, and slow ones longer.
constexpr std::uint64_t load_bytes = 4 * MiB;
constexpr int load_copies = 128;

Link link_under_load(const Device& device, const Info& info) {
  const auto queue = device.create_queue(Timestamps::off);
  const auto halfway = device.create_event(Timestamps::off);
  const auto source = device.allocate_host(HostKind::staging, load_bytes);
  const auto destination = device.allocate(load_bytes);
  const Drain drain(*queue);
  for (int copy = 0; copy < load_copies; ++copy) {
    queue->write(destination->span(), source->bytes().data(),
                 copy == load_copies / 2 ? halfway.get() : nullptr);
  }
  halfway->wait();
  // NVML comes first: it sees through a hypervisor, where sysfs shows an invented link.
  Link link = info.is_nvidia() ? nvml::link(info.pci_address) : Link{};
  // A GPU with a chip-to-chip link also has a PCIe link, which carries no data.
  if (link.kind != LinkKind::chip_to_chip && info.link.kind == LinkKind::chip_to_chip) {
    link = info.link;
  } else if (link.kind == LinkKind::unknown) {
    link = link_in_sysfs(info.pci_address);
  } else if (link.kind == LinkKind::pcie) {
    // NVML's widest is that of the card in this slot, which would hide a narrow one.
    link.max_width = std::max(link.max_width, link_in_sysfs(info.pci_address).max_width);
  }
  queue->finish();
  return link;
}

}  // namespace

Info inspect(const Device& device, Info info) {
  if (info.is_nvidia()) {
    if (const std::string version = nvml::driver_version(); !version.empty()) {
      info.driver = version;
    }
    info.confidential = info.confidential || nvml::confidential_computing();
    info.nvlinks = nvml::nvlinks(info.pci_address);
    if (info.memory_bus_bits == 0) {  // OpenCL has no such query.
      const nvml::MemoryBus bus = nvml::memory_bus(info.pci_address);
      info.memory_clock_mhz = bus.clock_mhz;
      info.memory_bus_bits = bus.bits;
    }
  }
  if (info.confidential) {
    // A kernel that touches host memory hangs such a machine.
    info.abilities.erase(Ability::kernel_reaches_host);
  }
  if (info.can(Ability::shares_host_memory)) {
    info.link = {.kind = LinkKind::shared_memory};
  } else if (!info.pci_address.empty()) {
    try {
      info.link = link_under_load(device, info);
    } catch (const OutOfMemory&) {
      info.link = {};  // A nearly full device can still be measured, without a limit.
    }
  }
  return info;
}

}  // namespace linerate::device
