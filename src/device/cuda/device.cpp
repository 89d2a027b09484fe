#include <functional>
#include <map>
#include <mutex>

#include <linerate/error.hpp>

#include "device/backends.hpp"
#include "device/cuda/cuda.hpp"
#include "device/cuda/spare_events.hpp"
#include "device/nvml.hpp"

namespace linerate::device::cuda {
namespace {

std::unique_ptr<Device> open(const Info& info) {
  CUcontext previous = nullptr;
  CUcontext primary = nullptr;
  driver().current_context(&previous);
  // Since CUDA 12 this also creates the device's primary context.
  call({"cudaSetDevice"}, [&] { return cudaSetDevice(static_cast<int>(info.index)); });
  driver().current_context(&primary);
  driver().set_current_context(previous);
  return std::make_unique<CudaDevice>(primary);
}

// Asking would cost a fifth of a small call, so answers are kept for each context.
struct Answers {
  std::optional<Traits> traits;
  std::optional<bool> buffers_writes;
  std::optional<bool> kernels_reach_host;
  std::map<const Kernel*, std::optional<CudaDevice::Function>> functions;
};

struct Memo {
  std::mutex mutex;
  std::map<std::uint64_t, Answers> by_context;
};

// Never destroyed: a static destructor may call the library.
Memo& memo() {
  static auto* memo = new Memo;
  return *memo;
}

// The lock is not held while asking: loading a kernel can wait for the device.
template <class Slot, class Ask>
auto remembered(std::uint64_t context, const Slot& slot, const Ask& ask) {
  std::unique_lock lock(memo().mutex);
  if (const auto known = std::invoke(slot, memo().by_context[context])) {
    return *known;
  }
  lock.unlock();
  const auto answer = ask();
  lock.lock();
  std::invoke(slot, memo().by_context[context]) = answer;
  return answer;
}

}  // namespace

// A reset keeps the context's handle and gives it a new id.
std::uint64_t CudaDevice::context_id() const {
  unsigned long long id = 0;
  call({"cuCtxGetId"}, [&] { return driver().context_id(context_, &id); });
  return id;
}

int CudaDevice::ordinal() const {
  int ordinal = 0;
  call(context_, {"cudaGetDevice"}, [&] { return cudaGetDevice(&ordinal); });
  return ordinal;
}

std::string CudaDevice::pci_address() const { return pci_address_of(ordinal()); }

std::optional<std::uint64_t> CudaDevice::free_memory() const {
  std::size_t free = 0;
  std::size_t total = 0;
  call(context_, {"cudaMemGetInfo"}, [&] { return cudaMemGetInfo(&free, &total); });
  return free;
}

Traits CudaDevice::traits() const {
  return remembered(context_id(), &Answers::traits, [&] {
    constexpr unsigned alignment_of_malloc = 256;
    return Traits{.cache_bytes = attribute(ordinal(), cudaDevAttrL2CacheSize),
                  .compute_units = attribute(ordinal(), cudaDevAttrMultiProcessorCount),
                  .alignment = alignment_of_malloc,
                  .largest_group = attribute(ordinal(), cudaDevAttrMaxThreadsPerBlock)};
  });
}

// The driver stages ordinary memory, except perhaps where the GPU uses the host's page tables.
bool CudaDevice::buffers_writes() const {
  return remembered(context_id(), &Answers::buffers_writes, [&] {
    return attribute(ordinal(), cudaDevAttrPageableMemoryAccessUsesHostPageTables) == 0;
  });
}

// A kernel that touches host memory hangs a confidential-computing virtual machine.
bool CudaDevice::kernels_reach_host() const {
  return remembered(context_id(), &Answers::kernels_reach_host, [&] {
    return attribute(ordinal(), cudaDevAttrCanMapHostMemory) != 0 &&
           !nvml::confidential_computing();
  });
}

CudaDevice::Function CudaDevice::function_of(const Kernel& kernel) const {
  const auto slot = [&](Answers& answers) -> auto& { return answers.functions[&kernel]; };
  return remembered(context_id(), slot, [&] {
    // The device's own version will not do: it may run code that was built for an older one.
    constexpr int first_to_overlap = 90;
    cudaFuncAttributes attributes{};
    call(context_, {"cudaFuncGetAttributes"},
         [&] { return cudaFuncGetAttributes(&attributes, kernel.cuda_entry()); });
    Function function{.can_overlap = attributes.ptxVersion >= first_to_overlap};
    call(context_, {"cudaGetFuncBySymbol"},
         [&] { return cudaGetFuncBySymbol(&function.handle, kernel.cuda_entry()); });
    return function;
  });
}

Connection CudaDevice::connect_to(const Device& peer) const {
  const auto* other = dynamic_cast<const CudaDevice*>(&peer);
  if (other == nullptr) {
    return {PeerAccess::none};
  }
  const int own = ordinal();
  const int remote = other->ordinal();
  if (own == remote) {  // CUDA does not count a device as its own peer.
    return {PeerAccess::direct};
  }
  int possible = 0;
  call({"cudaDeviceCanAccessPeer"},
       [&] { return cudaDeviceCanAccessPeer(&possible, own, remote); });
  if (possible == 0) {
    return {PeerAccess::through_host};
  }
  // It holds for the current device, in this direction alone. Without a switch, a GPU can have
  // only eight peers at a time.
  cudaError_t status = cudaSuccess;
  call(context_, {"cudaDeviceEnablePeerAccess"}, [&] {
    status = cudaDeviceEnablePeerAccess(remote, 0);
    cudaGetLastError();
    if (status == cudaErrorTooManyPeers) {
      throw Unsupported("a GPU cannot have that many peers at once; name fewer with --device");
    }
    return status == cudaErrorPeerAccessAlreadyEnabled ? cudaSuccess : status;
  });
  if (status == cudaErrorPeerAccessAlreadyEnabled) {
    return {PeerAccess::direct};
  }
  const auto disable = [context = context_, remote](void* /*nothing*/) {
    dispose(context, [&] { return cudaDeviceDisablePeerAccess(remote); });
  };
  return {PeerAccess::direct, std::shared_ptr<void>(nullptr, disable)};
}

void CudaDevice::release_caches() const {
  const std::uint64_t context = context_id();
  destroy_spare_events(context, context_);
  const std::scoped_lock lock(memo().mutex);
  memo().by_context.erase(context);
}

}  // namespace linerate::device::cuda

namespace linerate::device {

extern const Driver cuda_driver{cuda::discover, cuda::open, cuda::borrow};

}  // namespace linerate::device
