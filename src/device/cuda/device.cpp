#include <map>

#include "device/backends.hpp"
#include "device/cuda/cuda.hpp"

namespace linerate::device::cuda {
namespace {

std::unique_ptr<Device> open(unsigned index) {
  CUcontext previous = nullptr;
  CUcontext primary = nullptr;
  driver().current_context(&previous);
  // Since CUDA 12 this also creates the device's primary context.
  call({"cudaSetDevice"}, [&] { return cudaSetDevice(static_cast<int>(index)); });
  driver().current_context(&primary);
  driver().set_current_context(previous);
  return std::make_unique<CudaDevice>(primary);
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

struct CudaDevice::Facts {
  bool uses_host_page_tables = false;
  Traits traits;
  std::map<const Kernel*, Function> functions;
};

// Asking would cost a fifth of a small call, so each thread keeps the answers.
CudaDevice::Facts& CudaDevice::facts() const {
  thread_local std::map<std::uint64_t, Facts> by_context;
  const std::uint64_t id = context_id();
  if (const auto known = by_context.find(id); known != by_context.end()) {
    return known->second;
  }
  const int gpu = ordinal();
  return by_context[id] = {
             .uses_host_page_tables =
                 attribute(gpu, cudaDevAttrPageableMemoryAccessUsesHostPageTables) != 0,
             .traits = {.cache_bytes = attribute(gpu, cudaDevAttrL2CacheSize),
                        .compute_units = attribute(gpu, cudaDevAttrMultiProcessorCount)}};
}

Traits CudaDevice::traits() const { return facts().traits; }

// The driver stages ordinary memory, except perhaps where the GPU uses the host's page tables.
bool CudaDevice::buffers_writes() const { return !facts().uses_host_page_tables; }

CudaDevice::Function CudaDevice::function_of(const Kernel& kernel) const {
  Function& function = facts().functions[&kernel];
  if (function.handle == nullptr) {
    // The device's own version will not do: it may run code that was built for an older one.
    constexpr int first_to_overlap = 90;
    cudaFuncAttributes attributes{};
    call(context_, {"cudaFuncGetAttributes"},
         [&] { return cudaFuncGetAttributes(&attributes, kernel.cuda_entry()); });
    function.can_overlap = attributes.ptxVersion >= first_to_overlap;
    call(context_, {"cudaGetFuncBySymbol"},
         [&] { return cudaGetFuncBySymbol(&function.handle, kernel.cuda_entry()); });
  }
  return function;
}

}  // namespace linerate::device::cuda

namespace linerate::device {

extern const Driver cuda_driver{cuda::discover, cuda::open, cuda::borrow};

}  // namespace linerate::device
