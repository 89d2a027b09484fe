#include "device/link.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <system_error>

#include "host/kernel_files.hpp"

namespace linerate::device {
namespace {

namespace fs = std::filesystem;

struct Generation {
  double gigatransfers;
  double payload_share;
};

constexpr std::array<Generation, 6> generations{{{2.5, 8.0 / 10},
                                                 {5, 8.0 / 10},
                                                 {8, 128.0 / 130},
                                                 {16, 128.0 / 130},
                                                 {32, 128.0 / 130},
                                                 {64, 242.0 / 256}}};

// `which` is "current" or "max".
Link read_link(const fs::path& folder, const std::string& which) {
  const double speed = host::read_value<double>(folder / (which + "_link_speed")).value_or(0);
  const auto* generation = std::ranges::find(generations, speed, &Generation::gigatransfers);
  return pcie_link(static_cast<unsigned>(generation - generations.begin()) + 1,
                   host::read_value<unsigned>(folder / (which + "_link_width")).value_or(0));
}

fs::path folder_of(const std::string& pci_address, const fs::path& sysfs) {
  return sysfs / "bus/pci/devices" / pci_address;
}

// AMD's and Intel's cards have a switch on board, and their GPU reports a link within the card. The
// card's own is that of the switch's upstream port, two levels up and below the root port.
fs::path port_of_card(const fs::path& gpu) {
  const auto vendor_of = [](const fs::path& folder) {
    return host::read_value<std::string>(folder / "vendor");
  };
  const fs::path upstream = gpu.parent_path().parent_path();
  const bool has_switch = vendor_of(gpu) && vendor_of(gpu.parent_path()) == vendor_of(gpu) &&
                          vendor_of(upstream) == vendor_of(gpu) &&
                          vendor_of(upstream.parent_path());
  return has_switch ? upstream : gpu;
}

}  // namespace

std::optional<unsigned> numa_node_of(const std::string& pci_address, const fs::path& sysfs) {
  const int node = host::read_value<int>(folder_of(pci_address, sysfs) / "numa_node").value_or(-1);
  return node >= 0 ? std::optional(static_cast<unsigned>(node)) : std::nullopt;
}

Link pcie_link(unsigned generation, unsigned width) {
  // Devices without a link, such as virtual functions, report a width of 0 or of all ones.
  constexpr unsigned widest = 32;
  if (generation == 0 || generation > generations.size() || width == 0 || width > widest) {
    return {};
  }
  const Generation& lane = generations.at(generation - 1);
  return {.kind = LinkKind::pcie,
          .generation = generation,
          .width = width,
          .limit = lane.gigatransfers * lane.payload_share * width / 8};
}

Link link_in_sysfs(const std::string& pci_address, const fs::path& sysfs) {
  std::error_code missing;
  const fs::path device = port_of_card(fs::canonical(folder_of(pci_address, sysfs), missing));
  Link slowest = read_link(device, "current");
  if (slowest.kind == LinkKind::unknown) {
    return {};
  }
  for (fs::path bridge = device.parent_path(); bridge.has_relative_path();
       bridge = bridge.parent_path()) {
    if (const Link link = read_link(bridge, "current"); link.limit && link.limit < slowest.limit) {
      slowest = link;
    }
  }
  const Link most = read_link(device, "max");
  slowest.max_generation = most.generation;
  slowest.max_width = most.width;
  return slowest;
}

}  // namespace linerate::device
