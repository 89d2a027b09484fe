#include "device/opencl/call.hpp"

#include <string>

#include <fmt/core.h>

namespace linerate::device::opencl {
namespace {

const char* status_name(cl_int status) {
#define LINERATE_NAME(code) \
  case code:                \
    return #code
  switch (status) {
    LINERATE_NAME(CL_DEVICE_NOT_FOUND);
    LINERATE_NAME(CL_DEVICE_NOT_AVAILABLE);
    LINERATE_NAME(CL_COMPILER_NOT_AVAILABLE);
    LINERATE_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    LINERATE_NAME(CL_OUT_OF_RESOURCES);
    LINERATE_NAME(CL_OUT_OF_HOST_MEMORY);
    LINERATE_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
    LINERATE_NAME(CL_BUILD_PROGRAM_FAILURE);
    LINERATE_NAME(CL_MAP_FAILURE);
    LINERATE_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    LINERATE_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    LINERATE_NAME(CL_INVALID_VALUE);
    LINERATE_NAME(CL_INVALID_DEVICE);
    LINERATE_NAME(CL_INVALID_CONTEXT);
    LINERATE_NAME(CL_INVALID_COMMAND_QUEUE);
    LINERATE_NAME(CL_INVALID_MEM_OBJECT);
    LINERATE_NAME(CL_INVALID_KERNEL_ARGS);
    LINERATE_NAME(CL_INVALID_WORK_GROUP_SIZE);
    LINERATE_NAME(CL_INVALID_EVENT_WAIT_LIST);
    LINERATE_NAME(CL_INVALID_EVENT);
    LINERATE_NAME(CL_INVALID_OPERATION);
    LINERATE_NAME(CL_INVALID_BUFFER_SIZE);
    default:
      return "OpenCL error";
  }
#undef LINERATE_NAME
}

}  // namespace

void Api::fail(const Call& call, Status status) {
  throw_failure(call, status, fmt::format("{} ({})", status_name(status), status),
                status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
                    status == CL_INVALID_BUFFER_SIZE);
}

bool has_extension(const cl::Device& device, std::string_view name) {
  const std::string all = fmt::format(" {} ", query<std::string>(device, CL_DEVICE_EXTENSIONS));
  return all.find(fmt::format(" {} ", name)) != std::string::npos;
}

}  // namespace linerate::device::opencl
