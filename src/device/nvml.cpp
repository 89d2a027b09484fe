#include "device/nvml.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <span>
#include <utility>

#include "device/link.hpp"
#include "host/shared_library.hpp"

namespace linerate::device::nvml {
namespace {

// Some CUDA installs lack nvml.h, so the little that is needed of its ABI is declared here.
using Handle = void*;

struct FieldValue {
  unsigned field = 0;
  unsigned scope = 0;
  std::int64_t timestamp = 0;
  std::int64_t latency = 0;
  int type = 0;
  int status = 0;
  unsigned value = 0;  // The low half of a union of eight bytes.
  unsigned unused = 0;
};

struct ConfidentialState {
  unsigned environment = 0;
  unsigned enabled = 0;
  unsigned developer_mode = 0;
};

struct PciInfo {
  std::array<char, 16> legacy_text{};
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned device = 0;
  std::array<unsigned, 2> ids{};
  std::array<char, 32> text{};
};

struct ProcessInfo {
  unsigned pid = 0;
  std::uint64_t memory_bytes = 0;
  std::array<unsigned, 2> instance{};
};

constexpr int processor_clock = 1;
constexpr int memory_clock = 2;
constexpr int corrected = 0;
constexpr int uncorrected = 1;
constexpr int since_driver_load = 0;
constexpr std::uint64_t clocks_are_idle = 0x1;
// The bit for any hardware slowdown is left out: a mere change of clocks can set it.
constexpr std::array<std::pair<std::uint64_t, Throttle>, 4> throttle_bits{
    {{0x2, Throttle::clock_setting},
     {0x4, Throttle::power_cap},

     {0x20 | 0x40, Throttle::heat},
     {0x80, Throttle::power_brake}}};
constexpr unsigned most_nvlinks = 64;
constexpr unsigned far_end_is_switch = 2;
constexpr unsigned nvlink_megabytes_per_second = 164;
constexpr unsigned common_nvlink_megabytes_per_second = 90;  // Before Hopper.
constexpr unsigned chip_link_count = 170;
constexpr unsigned chip_link_megabytes_per_second = 172;

// NOLINTNEXTLINE(performance-enum-size): as in the ABI
enum class Status : int { success = 0, invalid_argument = 2, not_supported = 3, not_found = 13 };

template <class... Arguments>
Status ask(const char* name, Arguments... arguments) {
  static const host::SharedLibrary library("libnvidia-ml.so.1");
  static const bool ready = [] {
    auto* initialise = library.find<int()>("nvmlInit_v2");
    return initialise != nullptr && initialise() == 0;
  }();
  auto* function = library.find<Status(Arguments...)>(name);
  return ready && function != nullptr ? function(arguments...) : Status::not_found;
}

template <class... Arguments>
bool succeeds(const char* name, Arguments... arguments) {
  return ask(name, arguments...) == Status::success;
}

Handle find_gpu(const std::string& pci_address) {
  Handle gpu = nullptr;
  return succeeds("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &gpu) ? gpu : nullptr;
}

template <class Value, class... Arguments>
std::optional<Value> answer(const char* name, Handle gpu, Arguments... arguments) {
  Value value = 0;
  return gpu != nullptr && succeeds(name, gpu, arguments..., &value) ? std::optional(value)
                                                                     : std::nullopt;
}

template <class... Arguments>
unsigned number(const char* name, Handle gpu, Arguments... arguments) {
  return answer<unsigned>(name, gpu, arguments...).value_or(0);
}

unsigned field(Handle gpu, unsigned id, unsigned scope) {
  FieldValue reply{.field = id, .scope = scope};
  return succeeds("nvmlDeviceGetFieldValues", gpu, 1, &reply) && reply.status == 0 ? reply.value
                                                                                   : 0;
}

Link chip_to_chip_link(Handle gpu) {
  double megabytes = 0;
  for (unsigned link = field(gpu, chip_link_count, 0); link-- > 0;) {
    megabytes += field(gpu, chip_link_megabytes_per_second, link);
  }
  return {.kind = LinkKind::chip_to_chip,
          .limit = megabytes > 0 ? std::optional(megabytes / 1000) : std::nullopt};
}

// Empty if unknown.
std::string far_end_of(Handle gpu, unsigned link) {
  if (number("nvmlDeviceGetNvLinkRemoteDeviceType", gpu, link) == far_end_is_switch) {
    return nvlink_switch;
  }
  PciInfo pci;
  return succeeds("nvmlDeviceGetNvLinkRemotePciInfo_v2", gpu, link, &pci)
             ? format_pci_address(pci.domain, pci.bus, pci.device, 0)
             : "";
}

// In a container the numbers may be the host's, so this process is known only to be one of them.
std::optional<unsigned> other_processes(Handle gpu) {
  std::array<ProcessInfo, 256> processes{};
  unsigned count = processes.size();
  if (!succeeds("nvmlDeviceGetComputeRunningProcesses_v3", gpu, &count, processes.data())) {
    return std::nullopt;
  }
  std::set<unsigned> pids;
  for (const ProcessInfo& process : std::span(processes).first(count)) {
    pids.insert(process.pid);
  }
  return std::max<std::size_t>(pids.size(), 1) - 1;
}

}  // namespace

std::string driver_version() {
  std::array<char, 80> version{};
  return succeeds("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size()})
             ? version.data()
             : "";
}

bool confidential_computing() {
  ConfidentialState state;
  return succeeds("nvmlSystemGetConfComputeState", &state) && state.enabled != 0;
}

MemoryBus memory_bus(const std::string& pci_address) {
  Handle gpu = find_gpu(pci_address);
  return {.clock_mhz = number("nvmlDeviceGetMaxClockInfo", gpu, memory_clock),
          .bits = number("nvmlDeviceGetMemoryBusWidth", gpu)};
}

Link link(const std::string& pci_address) {
  Handle gpu = find_gpu(pci_address);
  if (gpu == nullptr) {
    return {};
  }
  if (number("nvmlDeviceGetC2cModeInfoV", gpu) != 0) {
    return chip_to_chip_link(gpu);
  }
  Link link = pcie_link(number("nvmlDeviceGetCurrPcieLinkGeneration", gpu),
                        number("nvmlDeviceGetCurrPcieLinkWidth", gpu));
  link.max_generation = number("nvmlDeviceGetGpuMaxPcieLinkGeneration", gpu);
  link.max_width = number("nvmlDeviceGetMaxPcieLinkWidth", gpu);
  return link;
}

std::optional<NvLinks> nvlinks(const std::string& pci_address) {
  Handle gpu = find_gpu(pci_address);
  if (gpu == nullptr) {
    return std::nullopt;
  }
  NvLinks links;
  for (unsigned link = 0; link < most_nvlinks; ++link) {
    unsigned active = 0;
    const Status status = ask("nvmlDeviceGetNvLinkState", gpu, link, &active);
    if (status == Status::invalid_argument || status == Status::not_supported) {
      continue;  // There is no such link.
    }
    if (status != Status::success) {
      return std::nullopt;
    }
    if (active != 0) {
      const std::string far_end = far_end_of(gpu, link);
      const unsigned own_speed = field(gpu, nvlink_megabytes_per_second, link);
      const unsigned megabytes =
          own_speed != 0 ? own_speed : field(gpu, common_nvlink_megabytes_per_second, 0);
      if (far_end.empty() || megabytes == 0) {
        return std::nullopt;
      }
      links[far_end] += megabytes / 1000.0;
    }
  }
  return links;
}

std::optional<Health> health(const std::string& pci_address) {
  Handle gpu = find_gpu(pci_address);
  if (gpu == nullptr) {
    return std::nullopt;
  }
  Health now;
  const auto reasons =
      answer<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons", gpu).value_or(0);
  for (const auto& [bits, throttle] : throttle_bits) {
    if ((reasons & bits) != 0 && (reasons & clocks_are_idle) == 0) {
      now.throttles.insert(throttle);
    }
  }
  if (!now.throttles.empty()) {
    now.throttled_clock_mhz = answer<unsigned>("nvmlDeviceGetClockInfo", gpu, processor_clock);
  }
  const auto ecc_errors = [&](int kind) {
    return answer<std::uint64_t>("nvmlDeviceGetTotalEccErrors", gpu, kind, since_driver_load);
  };
  now.pcie_replays = answer<unsigned>("nvmlDeviceGetPcieReplayCounter", gpu);
  now.corrected_ecc_errors = ecc_errors(corrected);
  now.uncorrected_ecc_errors = ecc_errors(uncorrected);
  now.other_processes = other_processes(gpu);
  return now;
}

}  // namespace linerate::device::nvml
