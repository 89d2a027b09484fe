// Batches as command buffers. The extension is provisional and headers hold only one revision of
// it, so the little that is needed is declared here.

#include <array>
#include <string_view>
#include <vector>

#include <linerate/error.hpp>

#include "device/opencl/commands.hpp"
#include "device/opencl/opencl.hpp"
#include "device/sides.hpp"

namespace linerate::device::opencl {
namespace {

constexpr std::string_view extension = "cl_khr_command_buffer";

using Commands = void*;
using Create = Commands(cl_uint, const cl_command_queue*, const cl_ulong*, cl_int*);
using Handle = cl_int(Commands);
using Enqueue = cl_int(cl_uint, cl_command_queue*, Commands, cl_uint, const cl_event*, cl_event*);
template <class... Properties>
using Copy = cl_int(Commands, cl_command_queue, Properties..., cl_mem, cl_mem, std::size_t,
                    std::size_t, std::size_t, cl_uint, const cl_uint*, cl_uint*, void*);

// Revision 0.9.5 gave each command a list of properties.
bool commands_take_properties(const cl::Device& device) {
  constexpr cl_device_info extensions_with_version = 0x1060;
  constexpr cl_uint revision_0_9_5 = 9U << 12U | 5U;
  struct Versioned {
    cl_uint version;
    std::array<char, 64> name;
  };
  for (const Versioned& found : query<std::vector<Versioned>>(device, extensions_with_version)) {
    if (found.name.data() == extension) {
      return found.version >= revision_0_9_5;
    }
  }
  throw Unsupported("the driver does not say which revision of command buffers it has");
}

// PoCL can count a buffer as pending just after a wait for it, and would refuse it then.
std::array<cl_ulong, 3> simultaneous_use_if_possible(const cl::Device& device) {
  constexpr cl_device_info capabilities = 0x12A9;
  constexpr cl_bitfield capable = 1U << 2U;
  constexpr cl_ulong flags = 0x1293;
  constexpr cl_ulong simultaneous_use = 1;
  return {flags, (query<cl_bitfield>(device, capabilities) & capable) != 0 ? simultaneous_use : 0,
          0};
}

class CommandBuffer final : public Batch {
 public:
  CommandBuffer(const cl::Device& device, cl::CommandQueue queue, DeviceSpan to, DeviceSpan from,
                std::span<const Block> blocks)
      : platform_(query<cl_platform_id>(device, CL_DEVICE_PLATFORM)),
        queue_(std::move(queue)),
        enqueue_(find<Enqueue>("clEnqueueCommandBufferKHR")),
        commands_(nullptr, find<Handle>("clReleaseCommandBufferKHR")) {
    commands_.reset(create({"clCreateCommandBufferKHR"}, [&](cl_int* status) {
      return find<Create>("clCreateCommandBufferKHR")(
          1, &queue_(), simultaneous_use_if_possible(device).data(), status);
    }));
    const auto record = [&](auto... properties) {
      auto* copy = find<Copy<decltype(properties)...>>("clCommandCopyBufferKHR");
      for (const Block& block : blocks) {
        call({"clCommandCopyBufferKHR", block.bytes}, [&] {
          return copy(commands_.get(), nullptr, properties..., static_cast<cl_mem>(from.handle),
                      static_cast<cl_mem>(to.handle), from.offset + block.source,
                      to.offset + block.destination, block.bytes, 0, nullptr, nullptr, nullptr);
        });
      }
    };
    commands_take_properties(device) ? record(static_cast<const cl_ulong*>(nullptr)) : record();
    call({"clFinalizeCommandBufferKHR"},
         [&] { return find<Handle>("clFinalizeCommandBufferKHR")(commands_.get()); });
  }

  void enqueue() override {
    CommandTimes* stopwatch = CommandTimes::running_on(queue_());
    cl::Event before;
    cl::Event done;
    if (stopwatch != nullptr) {
      call({"clEnqueueMarkerWithWaitList"},
           [&] { return queue_.enqueueMarkerWithWaitList(nullptr, &before); });
    }
    call({"clEnqueueCommandBufferKHR"}, [&] {
      return enqueue_(0, nullptr, commands_.get(), 0, nullptr,
                      stopwatch != nullptr ? &done() : nullptr);
    });
    if (stopwatch != nullptr) {
      stopwatch->add_after(before, done);
    }
  }

 private:
  template <class Function>
  Function* find(const char* name) const {
    void* function = clGetExtensionFunctionAddressForPlatform(platform_, name);
    if (function == nullptr) {
      throw Unsupported(std::string("the driver lacks ") + name);
    }
    return reinterpret_cast<Function*>(function);
  }

  cl_platform_id platform_;
  cl::CommandQueue queue_;
  Enqueue* enqueue_;
  std::unique_ptr<void, Handle*> commands_;
};

}  // namespace

std::unique_ptr<Batch> create_batch(const cl::Device& device, const cl::CommandQueue& queue,
                                    const Sides& sides, std::span<const Block> blocks) {
  if (!has_extension(device, extension)) {
    throw Unsupported("this device has no command buffers");
  }
  if (sides.from_host() || sides.to_host()) {
    throw Unsupported("a command buffer cannot copy host memory");
  }
  return std::make_unique<CommandBuffer>(device, queue, sides.destination.span, sides.source.span,
                                         blocks);
}

}  // namespace linerate::device::opencl
