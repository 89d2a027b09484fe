#include <fmt/core.h>
#include <linerate/error.hpp>
#include <linerate/opencl.hpp>

#include "device/opencl/opencl.hpp"

namespace linerate::device::opencl {
namespace {

class OpenClBuffer final : public Buffer {
 public:
  OpenClBuffer(cl::Buffer buffer, std::uint64_t bytes)
      : buffer_(std::move(buffer)), bytes_(bytes) {}

  [[nodiscard]] DeviceSpan span() const override { return {Backend::opencl, buffer_(), 0, bytes_}; }

  [[nodiscard]] std::unique_ptr<Buffer> part(std::uint64_t offset,
                                             std::uint64_t bytes) const override {
    const cl_buffer_region region{.origin = offset, .size = bytes};
    return std::make_unique<OpenClBuffer>(
        create({"clCreateSubBuffer", bytes},
               [&](cl_int* status) {
                 return cl::Buffer(clCreateSubBuffer(buffer_(), 0, CL_BUFFER_CREATE_TYPE_REGION,
                                                     &region, status));
               }),
        bytes);
  }

 private:
  cl::Buffer buffer_;
  std::uint64_t bytes_;
};

cl::Buffer create_buffer(const Context& context, cl_mem_flags flags, std::uint64_t bytes,
                         void* host = nullptr) {
  return create({"clCreateBuffer", bytes}, [&](cl_int* status) {
    return cl::Buffer(context.context, flags, bytes, host, status);
  });
}

}  // namespace

std::unique_ptr<Buffer> OpenClDevice::allocate(std::uint64_t bytes) const {
  const cl::Buffer buffer = create_buffer(context_, CL_MEM_READ_WRITE, bytes);
  // Drivers allocate on first use. This puts the buffer on the device, or fails, now.
  const cl::CommandQueue queue = context_.create_queue(Timestamps::off);
  call({"clEnqueueMigrateMemObjects", bytes}, [&] {
    return queue.enqueueMigrateMemObjects({buffer}, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  });
  call({"clFinish"}, [&] { return queue.finish(); });
  return std::make_unique<OpenClBuffer>(buffer, bytes);
}

std::unique_ptr<Buffer> OpenClDevice::wrap(std::span<std::byte> memory, Access access) const {
  const cl_mem_flags use = access == Access::read ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
  return std::make_unique<OpenClBuffer>(
      create_buffer(context_, use | CL_MEM_USE_HOST_PTR, memory.size(), memory.data()),
      memory.size());
}

Address OpenClDevice::locate_for_kernel(DeviceSpan span, Access access) const {
  auto* buffer = static_cast<cl_mem>(span.handle);
  if (ask<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) != context_.context()) {
    throw InvalidArgument("the cl_mem and the queue belong to different contexts");
  }
  if (const auto size = ask<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
      span.offset > size || span.size > size - span.offset) {
    throw InvalidArgument(fmt::format("{} bytes at offset {} do not fit a cl_mem of {} bytes",
                                      span.size, span.offset, size));
  }
  const auto flags = ask<cl_mem_flags>(clGetMemObjectInfo, buffer, CL_MEM_FLAGS);
  if ((flags & (access == Access::read ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY)) != 0) {
    throw InvalidArgument(access == Access::read
                              ? "a kernel cannot read a CL_MEM_WRITE_ONLY buffer"
                              : "a kernel cannot write a CL_MEM_READ_ONLY buffer");
  }
  // A sub-buffer is a view of its parent, which cannot be a sub-buffer itself.
  auto* parent = ask<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  const bool is_part = parent != nullptr;
  auto* whole = is_part ? parent : buffer;
  const std::uint64_t offset =
      span.offset + (is_part ? ask<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET) : 0);
  if (((is_part ? ask<cl_mem_flags>(clGetMemObjectInfo, parent, CL_MEM_FLAGS) : flags) &
       CL_MEM_USE_HOST_PTR) != 0) {
    return {.offset = ask<std::uintptr_t>(clGetMemObjectInfo, whole, CL_MEM_HOST_PTR) + offset};
  }
  return {whole, offset};
}

}  // namespace linerate::device::opencl

linerate::DeviceSpan linerate::opencl::span(cl_mem handle) {
  if (handle == nullptr) {
    throw InvalidArgument("the cl_mem is null");
  }
  return {Backend::opencl, handle, 0,
          device::opencl::ask<std::size_t>(clGetMemObjectInfo, handle, CL_MEM_SIZE)};
}
