#include "device/bus.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <system_error>

#include <fmt/core.h>

#include "host/environment.hpp"
#include "host/kernel_files.hpp"

namespace linerate::device {
namespace {

namespace fs = std::filesystem;

// Each maker has fixed places for these. Ryzen's is behind a bridge within the processor.
bool is_built_in(const std::string& vendor, const fs::path& place) {
  if (vendor == "Intel") {
    return place.filename() == "0000:00:02.0";
  }
  return vendor == "AMD" &&
         (place.filename() == "0000:00:01.0" || place.parent_path().filename() == "0000:00:08.1");
}

std::optional<BusGpu> gpu_at(const fs::path& folder) {
  // Other makers' display adapters are those of management controllers and hypervisors.
  static const std::map<std::string, std::string> vendors{
      {"0x10de", nvidia}, {"0x1002", "AMD"}, {"0x8086", "Intel"}};
  const auto read = [&](const char* file) {
    return host::read_value<std::string>(folder / file).value_or("");
  };
  const auto vendor = vendors.find(read("vendor"));
  const std::string kind = read("class");
  std::error_code missing;
  // AMD's newer Instinct GPUs are "processing accelerators", and so are Intel's NPUs. A virtual
  // function is a share of a GPU that is itself listed.
  if (vendor == vendors.end() ||
      !(kind.starts_with("0x03") || (kind.starts_with("0x12") && vendor->second == "AMD")) ||
      fs::is_symlink(folder / "physfn", missing)) {
    return std::nullopt;
  }
  return BusGpu{.pci_address = folder.filename(),
                .vendor = vendor->second,
                .driver = fs::read_symlink(folder / "driver", missing).filename(),
                .model = read("device"),
                .display = kind.starts_with("0x0300"),
                .built_in = is_built_in(vendor->second, fs::canonical(folder, missing))};
}

std::vector<std::string> confinement(const fs::path& root) {
  std::vector<std::string> found;
  for (const char* name :
       {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"}) {
    if (const auto value = host::variable(name)) {
      found.push_back(fmt::format("{}={}", name, *value));
    }
  }
  const auto is_set = [](const char* name) { return host::variable(name).has_value(); };
  if (std::ranges::any_of(std::array{"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"}, is_set)) {
    found.emplace_back("a scheduler's job");
  }
  std::error_code missing;
  if (fs::exists(root / ".dockerenv", missing) || fs::exists(root / "run/.containerenv", missing) ||
      std::ranges::any_of(std::array{"container", "KUBERNETES_SERVICE_HOST", "APPTAINER_CONTAINER",
                                     "SINGULARITY_CONTAINER", "NVIDIA_VISIBLE_DEVICES"},
                          is_set)) {
    found.emplace_back("a container");
  }
  return found;
}

}  // namespace

Bus survey_bus(const std::vector<Info>& listed, const fs::path& root) {
  Bus bus{.confined_by = confinement(root)};
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(root / "sys/bus/pci/devices", missing)) {
    if (const auto gpu = gpu_at(entry.path())) {
      bus.gpus.push_back(*gpu);
    }
  }
  std::ranges::sort(bus.gpus, {}, &BusGpu::pci_address);
  for (const Info& info : listed) {
    const auto gpu = std::ranges::find(bus.gpus, info.pci_address, &BusGpu::pci_address);
    if (gpu == bus.gpus.end()) {
      bus.unplaced += !info.is_cpu() && info.same_as.empty() ? 1 : 0;
    } else if (gpu->found_as.empty()) {
      gpu->found_as = info.id();
    }
  }
  return bus;
}

}  // namespace linerate::device
