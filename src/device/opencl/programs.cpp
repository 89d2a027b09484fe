#include "device/opencl/programs.hpp"

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "device/opencl/commands.hpp"

namespace linerate::device::opencl {
namespace {

struct Built {
  std::mutex mutex;     // Also held from setting arguments to enqueueing: they live in the kernel.
  cl::Program program;  // Intel forgets one that only a kernel holds.
  cl::Kernel kernel;
};

struct Cache {
  std::mutex mutex;
  std::map<std::tuple<cl_context, cl_device_id, const Kernel*>, std::shared_ptr<Built>> entries;
};

// Never destroyed: by the time static destructors run, the driver may have shut down.
Cache& cache() {
  static auto* cache = new Cache;
  return *cache;
}

std::shared_ptr<Built> entry_for(const Context& context, const Kernel& kernel) {
  const std::scoped_lock lock(cache().mutex);
  auto& entry = cache().entries[{context.context(), context.device(), &kernel}];
  if (!entry) {
    entry = std::make_shared<Built>();
  }
  return entry;
}

cl::Kernel create_kernel(const cl::Program& program, const Kernel& kernel) {
  return create({"clCreateKernel"},
                [&](cl_int* status) { return cl::Kernel(program, kernel.name, status); });
}

void build(Built& entry, const Context& context, const Kernel& kernel, unsigned group_threads) {
  const cl::Program program = create({"clCreateProgramWithSource"}, [&](cl_int* status) {
    return cl::Program(context.context, kernel.opencl_source, false, status);
  });
  // Without -w, some compilers count their warnings on the caller's stderr.
  const std::string options =
      fmt::format("-cl-std={} -w -DELEMENT_BYTES={} -DNVIDIA_ARCH={}",
                  kernel.launches_kernels ? device_enqueue_of(context.device).language : "CL1.2",
                  kernel.element_bytes, nvidia_arch_of(context.device));
  try {
    call({"clBuildProgram"}, [&] { return program.build(context.device, options.c_str()); });
  } catch (const DeviceError& error) {
    throw DeviceError(
        fmt::format(
            "{} for {}; if the log shows no cause, the driver's kernel cache may be full: {}",
            error.what(), kernel.name, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device)),
        error.code());
  }
  const cl::Kernel built = create_kernel(program, kernel);
  std::size_t most_threads = 0;
  call({"clGetKernelWorkGroupInfo"}, [&] {
    return built.getWorkGroupInfo(context.device, CL_KERNEL_WORK_GROUP_SIZE, &most_threads);
  });
  if (group_threads > most_threads) {
    throw Unsupported(fmt::format("{} needs work-groups of {}, and this device allows it {}",
                                  kernel.name, group_threads, most_threads));
  }
  entry.program = program;
  entry.kernel = built;
}

// Calls `use` with the cached kernel, which it has to itself meanwhile.
template <class Use>
auto with_built(const Context& context, const Kernel& kernel, Launch shape, const Use& use) {
  const std::shared_ptr<Built> built = entry_for(context, kernel);
  const std::scoped_lock lock(built->mutex);
  if (built->kernel() == nullptr) {
    build(*built, context, kernel, shape.group_size * shape.group_height);
  }
  return use(*built);
}

void set_arguments(cl::Kernel& kernel, Launch shape, std::span<const Argument> arguments) {
  cl_uint position = 0;
  const auto pass = [&](const void* value, std::size_t bytes) {
    call({"clSetKernelArg"}, [&] { return kernel.setArg(position++, bytes, value); });
  };
  for_each_parameter(arguments, pass);
  if (shape.local_bytes > 0) {
    pass(nullptr, shape.local_bytes);
  }
}

}  // namespace

void Range::enqueue(cl_command_queue queue, cl_kernel kernel, const char* name) const {
  enqueue_command(queue, {.name = "clEnqueueNDRangeKernel", .kernel = name}, nullptr,
                  [&](cl_event* event) {
                    return clEnqueueNDRangeKernel(queue, kernel, dimensions, nullptr, grid.data(),
                                                  group.data(), 0, nullptr, event);
                  });
}

cl::Kernel bind(const Context& context, const Launches& launches) {
  cl::Kernel own = with_built(context, *launches.kernel, launches.shape, [&](const Built& built) {
    return create_kernel(built.program, *launches.kernel);
  });
  set_arguments(own, launches.shape, launches.arguments);
  return own;
}

void launch(const Context& context, const cl::CommandQueue& queue, const Kernel& kernel,
            Launch shape, std::span<const Argument> arguments) {
  const Range range(shape);
  with_built(context, kernel, shape, [&](Built& built) {
    set_arguments(built.kernel, shape, arguments);
    range.enqueue(queue(), built.kernel(), kernel.name);
  });
}

void forget_kernels(const cl::Context& context) {
  const std::scoped_lock lock(cache().mutex);
  std::erase_if(cache().entries,
                [&](const auto& entry) { return std::get<cl_context>(entry.first) == context(); });
}

}  // namespace linerate::device::opencl
