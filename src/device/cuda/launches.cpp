#include "device/cuda/launches.hpp"

#include <memory>
#include <utility>

#include <fmt/core.h>
#include <linerate/error.hpp>

// NOLINTBEGIN(cppcoreguidelines-pro-type-const-cast): the driver only reads what it is given
namespace linerate::device::cuda {
namespace {

cudaKernelNodeParams describe(const Launches& launches, Parameters& parameters) {
  return {.func = const_cast<void*>(launches.kernel->cuda_entry()),
          .gridDim = {launches.shape.checked_groups()},
          .blockDim = {launches.shape.group_size, launches.shape.group_height},
          .sharedMemBytes = launches.shape.local_bytes,
          .kernelParams = parameters.data()};
}

// Through the runtime's call, which is what `<<<...>>>` comes to. The driver's is a tenth faster.
class LaunchLoop final : public Batch {
 public:
  LaunchLoop(CUcontext context, cudaStream_t stream, Launches launches)
      : context_(context),
        stream_(stream),
        launches_(std::move(launches)),
        parameters_(addresses_of(launches_.arguments)),
        one_(describe(launches_, parameters_)) {}

  void enqueue() override {
    const Scope scope(context_);
    for (std::uint64_t launch = 0; launch < launches_.count; ++launch) {
      call({"cudaLaunchKernel"}, [&] {
        return cudaLaunchKernel(one_.func, one_.gridDim, one_.blockDim, one_.kernelParams,
                                one_.sharedMemBytes, stream_);
      });
    }
  }

 private:
  CUcontext context_;
  cudaStream_t stream_;
  Launches launches_;
  Parameters parameters_;
  cudaKernelNodeParams one_;
};

// A chain, as capturing a stream would give.
class Graph final : public Batch {
 public:
  Graph(CUcontext context, cudaStream_t stream, const Launches& launches)
      : context_(context), stream_(stream) {
    const Scope scope(context_);
    Parameters parameters = addresses_of(launches.arguments);
    const cudaKernelNodeParams node = describe(launches, parameters);
    cudaGraph_t graph = nullptr;
    call({"cudaGraphCreate"}, [&] { return cudaGraphCreate(&graph, 0); });
    const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(graph, cudaGraphDestroy);
    cudaGraphNode_t last = nullptr;
    for (std::uint64_t launch = 0; launch < launches.count; ++launch) {
      call({"cudaGraphAddKernelNode"}, [&, previous = last] {
        return cudaGraphAddKernelNode(&last, graph, &previous, launch > 0 ? 1 : 0, &node);
      });
    }
    call({"cudaGraphInstantiate"},
         [&] { return cudaGraphInstantiateWithFlags(&ready_, graph, 0); });
  }
  ~Graph() override {
    dispose(context_, [&] { return cudaGraphExecDestroy(ready_); });
  }

  void enqueue() override {
    call(context_, {"cudaGraphLaunch"}, [&] { return cudaGraphLaunch(ready_, stream_); });
  }

 private:
  CUcontext context_;
  cudaStream_t stream_;
  cudaGraphExec_t ready_ = nullptr;
};

// CUDA has one pool of pending launches for each context, and counts it in launches.
class PendingLaunches final : public DeviceQueue {
 public:
  PendingLaunches(CUcontext context, std::uint64_t bytes) : context_(context) {
    try {
      call(context, {"cudaDeviceGetLimit"}, [&] { return cudaDeviceGetLimit(&before_, limit); });
      call(context, {"cudaDeviceSetLimit", bytes},
           [&] { return cudaDeviceSetLimit(limit, bytes / DeviceQueue::entry_bytes); });
    } catch (const DeviceError& error) {
      if (error.code() == cudaErrorUnsupportedLimit || error.code() == cudaErrorInvalidValue) {
        throw Unsupported(fmt::format("the device takes no such queue: {}", error.what()));
      }
      throw;
    }
  }
  ~PendingLaunches() override {
    dispose(context_, [&] { return cudaDeviceSetLimit(limit, before_); });
  }

 private:
  static constexpr cudaLimit limit = cudaLimitDevRuntimePendingLaunchCount;

  CUcontext context_;
  std::size_t before_ = 0;
};

}  // namespace

Parameters addresses_of(std::span<const Argument> arguments) {
  Parameters parameters{};
  std::size_t count = 0;
  for_each_parameter(arguments, [&](const void* value, std::size_t /*bytes*/) {
    parameters.at(count++) = const_cast<void*>(value);
  });
  return parameters;
}

std::unique_ptr<Batch> create_launches(CUcontext context, cudaStream_t stream,
                                       const Launches& launches) {
  if (launches.recorded) {
    return std::make_unique<Graph>(context, stream, launches);
  }
  return std::make_unique<LaunchLoop>(context, stream, launches);
}

std::unique_ptr<DeviceQueue> CudaDevice::create_device_queue(std::uint64_t bytes) const {
  return std::make_unique<PendingLaunches>(context_, bytes);
}

}  // namespace linerate::device::cuda
// NOLINTEND(cppcoreguidelines-pro-type-const-cast)
