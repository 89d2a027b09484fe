// Device-side enqueue came with OpenCL 2.0, and is optional from 3.0. The rest of the back end
// keeps to the headers of 1.2, so the little that is needed is declared here.

#include <array>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "device/opencl/opencl.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): Khronos's name
extern "C" cl_command_queue clCreateCommandQueueWithProperties(cl_context, cl_device_id,
                                                               const cl_ulong*, cl_int*);

namespace linerate::device::opencl {
namespace {

constexpr cl_device_info queue_on_device_max_size = 0x1050;
constexpr cl_device_info device_enqueue_capabilities = 0x1070;
constexpr cl_command_queue_info queue_size = 0x1094;
constexpr cl_ulong on_device = 1U << 2U;
constexpr cl_ulong on_device_default = 1U << 3U;

// Nothing from a device that is too old for the question.
template <class Value>
std::optional<Value> query_if_known(const cl::Device& device, cl_device_info name) {
  Value value{};
  return device.getInfo(name, &value) == CL_SUCCESS ? std::optional(value) : std::nullopt;
}

class DefaultQueue final : public DeviceQueue {
 public:
  DefaultQueue(const Context& context, std::uint64_t bytes)
      : queue_(create({"clCreateCommandQueueWithProperties", bytes}, [&](cl_int* status) {
          const std::array<cl_ulong, 5> properties{
              CL_QUEUE_PROPERTIES,
              CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | on_device | on_device_default, queue_size,
              bytes, 0};
          return cl::CommandQueue(clCreateCommandQueueWithProperties(
              context.context(), context.device(), properties.data(), status));
        })) {
    // While an earlier default queue lives, the driver hands that out again.
    if (const auto size = query<cl_uint>(queue_, queue_size); size != bytes) {
      throw Unsupported(fmt::format("the driver gave a queue of {} in place of {}",
                                    format_size(size), format_size(bytes)));
    }
  }

 private:
  cl::CommandQueue queue_;
};

}  // namespace

DeviceEnqueue device_enqueue_of(const cl::Device& device) {
  const auto capabilities = query_if_known<cl_bitfield>(device, device_enqueue_capabilities);
  if (capabilities == 0U) {
    return {};
  }
  return {.largest_queue = query_if_known<cl_uint>(device, queue_on_device_max_size).value_or(0),
          .language = capabilities ? "CL3.0" : "CL2.0"};
}

std::unique_ptr<DeviceQueue> OpenClDevice::create_device_queue(std::uint64_t bytes) const {
  // PoCL ends the process if it is asked for one.
  if (const std::uint64_t largest = device_enqueue_of(context_.device).largest_queue;
      bytes > largest) {
    throw Unsupported(largest == 0 ? "this device has no device-side enqueue"
                                   : "this device's queue holds at most " + format_size(largest));
  }
  return std::make_unique<DefaultQueue>(context_, bytes);
}

}  // namespace linerate::device::opencl
