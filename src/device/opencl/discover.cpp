#include <array>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "device/opencl/opencl.hpp"

namespace linerate::device::opencl {
namespace {

// Part of cl_nv_device_attribute_query, and missing from the Khronos headers.
constexpr cl_device_info async_engine_count_nv = 0x4007;
constexpr cl_uint amd_vendor_id = 0x1002;
constexpr cl_uint nvidia_vendor_id = 0x10de;

struct Found {
  cl::Device device;
  unsigned platform_index;
  unsigned index_in_platform;
};

// A platform that fails is passed over and named in `problem`.
std::vector<Found> find_devices(std::string& problem) {
  std::vector<cl::Platform> platforms;
  call({"clGetPlatformIDs"}, [&] {
    const cl_int status = cl::Platform::get(&platforms);
    return status == CL_PLATFORM_NOT_FOUND_KHR ? CL_SUCCESS : status;
  });
  std::vector<Found> found;
  for (unsigned platform = 0; platform < platforms.size(); ++platform) {
    std::vector<cl::Device> devices;
    try {
      call({"clGetDeviceIDs"}, [&] {
        const cl_int status = platforms[platform].getDevices(CL_DEVICE_TYPE_ALL, &devices);
        return status == CL_DEVICE_NOT_FOUND ? CL_SUCCESS : status;
      });
    } catch (const Error& error) {
      problem = fmt::format("platform {}: {}", platform, error.what());
    }
    for (unsigned index = 0; index < devices.size(); ++index) {
      found.push_back({devices[index], platform, index});
    }
  }
  if (found.empty() && problem.empty()) {
    throw Unsupported(platforms.empty() ? "no platform was found, or none could be loaded; install "
                                          "your GPU's OpenCL driver, or "
                                          "pocl-opencl-icd to run on the CPU"
                                        : "no platform has a device; install your GPU's OpenCL "
                                          "driver, or pocl-opencl-icd, which "
                                          "needs a writable home folder or POCL_CACHE_DIR");
  }
  return found;
}

void describe(Info& info, const cl::Device& device) {
  info.name = query<std::string>(device, CL_DEVICE_NAME);
  info.kind = kind_of(device);
  const cl::Platform platform(query<cl_platform_id>(device, CL_DEVICE_PLATFORM));
  info.platform = query<std::string>(platform, CL_PLATFORM_NAME);
  info.driver = query<std::string>(device, CL_DRIVER_VERSION);
  // "OpenCL 3.0", then the vendor's own words.
  const auto version = query<std::string>(device, CL_DEVICE_VERSION);
  info.api = version.substr(0, version.find(' ', version.find(' ') + 1));
  info.memory_bytes = query<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = query<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.cache_bytes = query<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info.compute_units = query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  info.clock_mhz = query<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.pci_address = pci_address_of(device);
  if (has_extension(device, "cl_khr_device_uuid")) {
    using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
    info.uuid = format_uuid(query<Uuid>(device, CL_DEVICE_UUID_KHR).data());
  }
  if (const unsigned arch = nvidia_arch_of(device)) {
    info.compute_capability = fmt::format("{}.{}", arch / 100, arch % 100 / 10);
    info.copy_engines = query<cl_uint>(device, async_engine_count_nv);
  }

  info.abilities = {Ability::map_buffers};
  if (shares_host_memory(device)) {
    info.abilities.insert(Ability::shares_host_memory);
  }
  info.max_queue_bytes = device_enqueue_of(device).largest_queue;
  if (info.max_queue_bytes > 0) {
    info.abilities.insert(Ability::device_enqueue);
  }
  // The standard lets a driver move any buffer to the device for a kernel. These do not.
  if (info.can(Ability::shares_host_memory) || has_extension(device, "cl_nv_create_buffer") ||
      query<cl_uint>(device, CL_DEVICE_VENDOR_ID) == amd_vendor_id) {
    info.abilities.insert(Ability::kernel_reaches_host);
  }
}

}  // namespace

Kind kind_of(const cl::Device& device) {
  const auto type = query<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) {
    return Kind::cpu;
  }
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? Kind::gpu : Kind::accelerator;
}

unsigned nvidia_arch_of(const cl::Device& device) {
  if (query<cl_uint>(device, CL_DEVICE_VENDOR_ID) != nvidia_vendor_id ||
      !has_extension(device, "cl_nv_device_attribute_query")) {
    return 0;
  }
  return 100 * query<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
         10 * query<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
}

bool shares_host_memory(const cl::Device& device) {
  return kind_of(device) == Kind::cpu || query<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
}

std::string pci_address_of(const cl::Device& device) {
  if (has_extension(device, "cl_khr_pci_bus_info")) {
    const auto pci = query<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
    return format_pci_address(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
  }
  return "";
}

// Not by its index: if a platform has failed since, that is another device's.
cl::Device find_device(const Info& info) {
  std::string problem;
  for (const Found& found : find_devices(problem)) {
    if (found.platform_index == info.platform_index &&
        found.index_in_platform == info.index_in_platform &&
        query<std::string>(found.device, CL_DEVICE_NAME) == info.name) {
      return found.device;
    }
  }
  throw Error(problem.empty() ? "the driver no longer lists " + info.name : problem);
}

Census discover() {
  Census census;
  for (const Found& found : find_devices(census.problem)) {
    Info info;
    info.backend = Backend::opencl;
    info.index = static_cast<unsigned>(census.devices.size());
    info.platform_index = found.platform_index;
    info.index_in_platform = found.index_in_platform;
    try {
      describe(info, found.device);
    } catch (const Error& error) {
      info.problem = error.what();
    }
    census.devices.push_back(std::move(info));
  }
  census.broken = !census.problem.empty();
  return census;
}

}  // namespace linerate::device::opencl
