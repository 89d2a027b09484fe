#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <linerate/views.hpp>

#include "device/health.hpp"

// What is known about a device, as plain data. Empty strings and zeros mean "not reported".

namespace linerate::device {

enum class Kind : std::uint8_t { gpu, cpu, accelerator };

enum class Ability : std::uint8_t {
  shares_host_memory,   ///< Device memory is host memory, so no link lies between them.
  kernel_reaches_host,  ///< Kernels can use pinned memory where it lies.
  register_host,        ///< Ordinary memory can be pinned in place.
  write_combine,        ///< Pinned memory can be write-combined.
  map_buffers,          ///< Device buffers can be mapped into the host.
  overlap_launches,     ///< A kernel can start before the one ahead of it ends.
  device_enqueue,       ///< Kernels can launch kernels.
  launch_modes,         ///< ...also as fire-and-forget and tail launches.
};

enum class LinkKind : std::uint8_t { unknown, shared_memory, pcie, chip_to_chip };

/// The path between host memory and a device.
struct Link {
  LinkKind kind = LinkKind::unknown;
  unsigned generation = 0;  ///< PCIe, as trained.
  unsigned width = 0;
  unsigned max_generation = 0;  ///< PCIe, the most that the card offers.
  unsigned max_width = 0;
  std::optional<double> limit;  ///< GB/s in one direction.
};

/// A GPU's active NVLinks: the GB/s in one direction to each far end, which is a PCI address or
/// `nvlink_switch`.
using NvLinks = std::map<std::string, double>;
inline constexpr const char* nvlink_switch = "switch";

struct Info {
  Backend backend = Backend::cuda;
  unsigned index = 0;  ///< Within the back end.
  std::string name;
  Kind kind = Kind::gpu;
  std::string uuid;
  std::string platform;  ///< OpenCL only, as are the next two.
  std::optional<unsigned> platform_index;
  std::optional<unsigned> index_in_platform;
  std::string driver;
  std::string api;
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t max_queue_bytes = 0;  ///< For the launches that kernels make.
  std::uint64_t cache_bytes = 0;
  unsigned compute_units = 0;
  unsigned clock_mhz = 0;
  unsigned memory_clock_mhz = 0;
  unsigned memory_bus_bits = 0;
  std::string compute_capability;
  std::optional<unsigned> copy_engines;
  std::string pci_address;
  std::optional<unsigned> numa_node;
  Link link;
  std::optional<NvLinks> nvlinks;  ///< Nothing if they could not be read.
  bool confidential = false;       ///< Runs in a confidential-computing virtual machine.
  std::set<Ability> abilities;
  std::string same_as;           ///< The id of an earlier device that is the same hardware.
  std::string problem;           ///< Why the device cannot be used.
  std::optional<Health> health;  ///< Over a run. Only NVIDIA's GPUs tell it.

  /// "cuda:0".
  [[nodiscard]] std::string id() const;
  /// The same for two devices that are one piece of hardware.
  [[nodiscard]] std::string hardware_id() const { return same_as.empty() ? id() : same_as; }
  /// The same for two devices behind one link, such as the slices of a GPU.
  [[nodiscard]] std::string link_id() const {
    return pci_address.empty() ? hardware_id() : pci_address;
  }
  [[nodiscard]] bool can(Ability ability) const { return abilities.contains(ability); }
  /// The same in every process, whatever number each gives the device. Empty if nothing is.
  [[nodiscard]] std::string lasting_name() const {
    return is_cpu() || (uuid + pci_address).empty() ? "" : uuid + " " + pci_address;
  }
  [[nodiscard]] bool is_cpu() const { return kind == Kind::cpu; }
  [[nodiscard]] bool is_nvidia() const { return !compute_capability.empty(); }
  [[nodiscard]] bool is_mig_slice() const { return name.find(" MIG ") != std::string::npos; }
  /// GB/s to and from the device's own memory together, from its clock and bus.
  [[nodiscard]] std::optional<double> memory_limit() const;
};

/// What one back end answered when asked for its devices.
struct Census {
  std::vector<Info> devices;
  std::string problem;  ///< Why some or all are missing, and how to mend it.
  bool broken = false;  ///< The problem is a driver that is there and does not work.
};

std::string_view name_of(Backend backend);

/// Sets `same_as` on each device that an earlier one in the list reaches by another driver.
void mark_twins(std::vector<Info>& devices);

/// The spelling of nvidia-smi, without its prefix.
std::string format_uuid(const void* sixteen_bytes);

/// The spelling of sysfs.
std::string format_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function);

}  // namespace linerate::device
