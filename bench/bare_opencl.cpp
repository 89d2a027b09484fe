#include <memory>

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <linerate/opencl.hpp>

#include "bare_launches.hpp"

namespace linerate::bench {

// A launch that fails shows in the counter.
BareLoop bare_opencl(Queue queue, DeviceSpan counter, std::uint64_t count) {
  const cl::CommandQueue commands(opencl::command_queue(queue), true);
  const cl::Program program(commands.getInfo<CL_QUEUE_CONTEXT>(),
                            "kernel void child(global uint* counter) {"
                            "  if (get_local_id(0) == 63) atomic_inc(counter);"
                            "}",
                            true);
  const auto child = std::make_shared<cl::Kernel>(program, "child");
  child->setArg(0, cl::Buffer(opencl::buffer(counter), true));
  return [handle = commands(), child, count] {
    const std::size_t threads = 64;
    for (std::uint64_t launch = 0; launch < count; ++launch) {
      clEnqueueNDRangeKernel(handle, child->get(), 1, nullptr, &threads, &threads, 0, nullptr,
                             nullptr);
    }
    clFinish(handle);
  };
}

}  // namespace linerate::bench
