#include <algorithm>
#include <map>
#include <mutex>

#include <linerate/error.hpp>

#include "device/opencl/opencl.hpp"
#include "host/pages.hpp"

namespace linerate::device::opencl {
namespace {

// OpenCL cannot say whether a pointer is pinned, so linerate remembers the ranges that it pinned.
class PinnedRanges {
 public:
  static PinnedRanges& instance() {
    static auto* ranges = new PinnedRanges;  // Never destroyed: a HostBuffer may be static.
    return *ranges;
  }

  void add(std::span<const std::byte> range, cl_context context) {
    const std::scoped_lock lock(mutex_);
    by_end_[range.data() + range.size()] = {range.data(), context};
  }

  void remove(std::span<const std::byte> range) {
    const std::scoped_lock lock(mutex_);
    by_end_.erase(range.data() + range.size());
  }

  std::uint64_t prefix(std::span<const std::byte> memory, cl_context context) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_end_.upper_bound(memory.data());
    if (found == by_end_.end() || std::less{}(memory.data(), found->second.start) ||
        found->second.context != context) {
      return 0;
    }
    return std::min(memory.size(), static_cast<std::size_t>(found->first - memory.data()));
  }

 private:
  struct Range {
    const std::byte* start;
    cl_context context;
  };

  std::mutex mutex_;
  std::map<const std::byte*, Range> by_end_;
};

// NVIDIA gives a CL_MEM_ALLOC_HOST_PTR buffer a twin on the device, and kernels use the twin. Its
// cl_nv_create_buffer extension makes one that lies in the host alone.
cl::Buffer create_host_buffer(const Context& context, std::uint64_t bytes) {
  using CreateBufferNv = cl_mem(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  constexpr cl_bitfield location_host_nv = 1;
  CreateBufferNv* create_nv = nullptr;
  if (has_extension(context.device, "cl_nv_create_buffer")) {
    create_nv = reinterpret_cast<CreateBufferNv*>(clGetExtensionFunctionAddressForPlatform(
        query<cl_platform_id>(context.device, CL_DEVICE_PLATFORM), "clCreateBufferNV"));
  }
  if (create_nv == nullptr) {
    return create({"clCreateBuffer with CL_MEM_ALLOC_HOST_PTR", bytes}, [&](cl_int* status) {
      return cl::Buffer(context.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr,
                        status);
    });
  }
  return create({"clCreateBufferNV", bytes}, [&](cl_int* status) {
    return cl::Buffer(
        create_nv(context.context(), CL_MEM_READ_WRITE, location_host_nv, bytes, nullptr, status));
  });
}

// A host-side buffer that stays mapped; drivers know such addresses and copy from them by DMA.
class PinnedMemory final : public HostMemory {
 public:
  PinnedMemory(const Context& context, std::uint64_t bytes)
      : context_(context.context),
        queue_(context.create_queue(Timestamps::off)),
        buffer_(create_host_buffer(context, bytes)),
        size_(bytes) {
    take_back();
  }

  ~PinnedMemory() override {
    if (!mapping_.empty()) {
      unmap();
    }
  }

  [[nodiscard]] std::span<std::byte> bytes() const override { return mapping_; }

  DeviceSpan lend() override {
    if (!mapping_.empty()) {
      call({"clEnqueueUnmapMemObject", size_}, [&] { return unmap(); });
    }
    return {Backend::opencl, buffer_(), 0, size_};
  }

  void take_back() override {
    if (mapping_.empty()) {
      void* start = create({"clEnqueueMapBuffer", size_}, [&](cl_int* status) {
        return queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size_,
                                       nullptr, nullptr, status);
      });
      mapping_ = {static_cast<std::byte*>(start), size_};
      PinnedRanges::instance().add(mapping_, context_());
    }
  }

 private:
  cl_int unmap() {
    PinnedRanges::instance().remove(mapping_);
    const cl_int status = queue_.enqueueUnmapMemObject(buffer_, std::exchange(mapping_, {}).data());
    return status != CL_SUCCESS ? status : queue_.finish();
  }

  cl::Context context_;
  cl::CommandQueue queue_;  // Its own, so that mapping does not wait for the caller's kernels.
  cl::Buffer buffer_;
  std::uint64_t size_;
  std::span<std::byte> mapping_;
};

// All that a CPU device needs. Mapping a buffer there would wait for a core that no kernel is
// using.
class PlainMemory final : public HostMemory {
 public:
  PlainMemory(const Context& context, std::uint64_t bytes)
      : context_(context.context), pages_(bytes) {
    pages_.prepare_for_pinning();
    // Touched now, as pinning would, and not in a transfer.
    std::ranges::fill(pages_.bytes(), std::byte{0});
  }

  [[nodiscard]] std::span<std::byte> bytes() const override { return pages_.bytes(); }
  DeviceSpan lend() override { throw Unsupported("staging memory is not for kernels"); }
  void take_back() override {}

 private:
  cl::Context context_;  // Retained for the sake of `context_id`.
  host::Pages pages_;
};

}  // namespace

std::unique_ptr<HostMemory> OpenClDevice::allocate_host(HostKind kind, std::uint64_t bytes) const {
  if (kind == HostKind::registered || kind == HostKind::write_combined ||
      kind == HostKind::mapped_write_combined) {
    throw Unsupported("OpenCL has neither registered nor write-combined host memory");
  }
  if (kind == HostKind::staging && maps_in_place()) {
    return std::make_unique<PlainMemory>(context_, bytes);
  }
  return std::make_unique<PinnedMemory>(context_, bytes);
}

std::uint64_t OpenClDevice::pinned_prefix(std::span<const std::byte> memory) const {
  return PinnedRanges::instance().prefix(memory, context_.context());
}

}  // namespace linerate::device::opencl
