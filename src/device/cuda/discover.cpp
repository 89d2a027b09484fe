#include <fmt/core.h>
#include <linerate/error.hpp>

#include "device/cuda/cuda.hpp"

namespace linerate::device::cuda {
namespace {

void describe(Info& info, int ordinal) {
  cudaDeviceProp properties{};
  call({"cudaGetDeviceProperties"}, [&] { return cudaGetDeviceProperties(&properties, ordinal); });
  int driver_version = 0;
  call({"cudaDriverGetVersion"}, [&] { return cudaDriverGetVersion(&driver_version); });
  const auto query = [&](cudaDeviceAttr which) { return attribute(ordinal, which); };

  info.name = std::data(properties.name);
  info.uuid = format_uuid(&properties.uuid);
  info.driver = "for CUDA " + format_version(driver_version);
  info.api = "CUDA " + format_version(CUDART_VERSION);
  info.memory_bytes = properties.totalGlobalMem;
  info.max_buffer_bytes = properties.totalGlobalMem;
  info.cache_bytes = query(cudaDevAttrL2CacheSize);
  info.compute_units = query(cudaDevAttrMultiProcessorCount);
  info.clock_mhz = query(cudaDevAttrClockRate) / 1000;
  info.memory_clock_mhz = query(cudaDevAttrMemoryClockRate) / 1000;
  info.memory_bus_bits = query(cudaDevAttrGlobalMemoryBusWidth);
  info.compute_capability = fmt::format("{}.{}", properties.major, properties.minor);
  info.copy_engines = query(cudaDevAttrAsyncEngineCount);
  info.pci_address = pci_address_of(ordinal);
  // Only a coherent link, as on Grace Hopper, lets a GPU use the host's page tables.
  if (query(cudaDevAttrPageableMemoryAccessUsesHostPageTables) != 0) {
    info.link.kind = LinkKind::chip_to_chip;
  }

  for (const auto& [ability, present] :
       {std::pair{Ability::shares_host_memory, properties.integrated != 0},
        {Ability::kernel_reaches_host, properties.canMapHostMemory != 0},
        {Ability::register_host, properties.hostRegisterSupported != 0},
        {Ability::write_combine, true},
        {Ability::overlap_launches, properties.major >= 9},
        // Every GPU of CUDA 12 has these. Where a set-up forbids them, it refuses their queue.
        {Ability::device_enqueue, true},
        {Ability::launch_modes, true}}) {
    if (present) {
      info.abilities.insert(ability);
    }
  }
}

}  // namespace

unsigned attribute(int ordinal, cudaDeviceAttr which) {
  int value = 0;
  call({"cudaDeviceGetAttribute"}, [&] { return cudaDeviceGetAttribute(&value, which, ordinal); });
  return static_cast<unsigned>(value);
}

std::string pci_address_of(int ordinal) {
  return format_pci_address(attribute(ordinal, cudaDevAttrPciDomainId),
                            attribute(ordinal, cudaDevAttrPciBusId),
                            attribute(ordinal, cudaDevAttrPciDeviceId), 0);
}

Census discover() {
  int count = 0;
  call({"cudaGetDeviceCount"}, [&] { return cudaGetDeviceCount(&count); });
  Census census;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    Info& info = census.devices.emplace_back();
    info.backend = Backend::cuda;
    info.index = static_cast<unsigned>(ordinal);
    try {
      describe(info, ordinal);
    } catch (const Error& error) {
      info.problem = error.what();
    }
  }
  return census;
}

}  // namespace linerate::device::cuda
