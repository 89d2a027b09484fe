#include <map>
#include <mutex>

#include <climits>

#include "device/backends.hpp"
#include "device/opencl/opencl.hpp"
#include "device/opencl/programs.hpp"

namespace linerate::device::opencl {
namespace {

std::unique_ptr<Device> open(const Info& info) {
  const cl::Device device = find_device(info);
  const cl::Context context = create({"clCreateContext"}, [&](cl_int* status) {
    return cl::Context(device, nullptr, nullptr, nullptr, status);
  });
  return std::make_unique<OpenClDevice>(Context{.context = context, .device = device});
}

Traits traits_of(const cl::Device& device) {
  // NVIDIA reports its first-level caches. The A100, and all from Ada on, have about this behind.
  constexpr std::uint64_t large_nvidia_cache = 40 * MiB;
  const unsigned arch = nvidia_arch_of(device);
  return {.kind = kind_of(device),
          .cache_bytes = arch == 800 || arch >= 890
                             ? large_nvidia_cache
                             : query<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
          .compute_units = query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
          .alignment = query<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT,
          .largest_group =
              static_cast<unsigned>(query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE))};
}

}  // namespace

cl::CommandQueue Context::create_queue(Timestamps timestamps) const {
  const cl_command_queue_properties properties =
      timestamps == Timestamps::on ? CL_QUEUE_PROFILING_ENABLE : 0;
  return create({"clCreateCommandQueue"}, [&](cl_int* status) {
    return cl::CommandQueue(context, device, properties, status);
  });
}

// Whatever linerate holds of a context retains it, so the handle cannot be given out again.
std::uint64_t OpenClDevice::context_id() const {
  return reinterpret_cast<std::uintptr_t>(context_.context());
}

std::string OpenClDevice::pci_address() const { return pci_address_of(context_.device); }

// Asking would cost a third of a small launch. The devices are retained, so that no other can take
// over a handle, and never released: a static destructor may call the library.
Traits OpenClDevice::traits() const {
  static auto* mutex = new std::mutex;
  static auto* known = new std::map<cl_device_id, std::pair<cl::Device, Traits>>;
  const std::scoped_lock lock(*mutex);
  auto found = known->find(context_.device());
  if (found == known->end()) {
    found =
        known->try_emplace(context_.device(), context_.device, traits_of(context_.device)).first;
  }
  return found->second.second;
}

bool OpenClDevice::maps_in_place() const { return traits().kind == Kind::cpu; }

bool OpenClDevice::shares(std::span<const std::byte> /*memory*/) const {
  return shares_host_memory(context_.device);
}

// One context for both would not do. Its buffers belong to no device, so a driver may move the
// source once, and then make every copy within one device.
Connection OpenClDevice::connect_to(const Device& peer) const {
  return {maps_in_place() && peer.maps_in_place() ? PeerAccess::shared_memory : PeerAccess::none};
}

void OpenClDevice::release_caches() const { forget_kernels(context_.context); }

}  // namespace linerate::device::opencl

namespace linerate::device {

extern const Driver opencl_driver{opencl::discover, opencl::open, opencl::borrow};

}  // namespace linerate::device
