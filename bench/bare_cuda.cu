#include <memory>

#include <linerate/cuda.hpp>

#include "bare_launches.hpp"

namespace linerate::bench {
namespace {

__global__ void child(unsigned* counter) {
  if (threadIdx.x == 63) {
    atomicAdd(counter, 1);
  }
}

}  // namespace

// A call that fails shows in the counter.
BareLoop bare_cuda(Queue queue, DeviceSpan counter, std::uint64_t count, bool as_graph) {
  cudaStream_t stream = cuda::stream(queue);
  const auto launch_all = [=] {
    for (std::uint64_t launch = 0; launch < count; ++launch) {
      child<<<1, 64, 0, stream>>>(cuda::pointer<unsigned>(counter));
    }
  };
  if (!as_graph) {
    return [=] {
      launch_all();
      cudaStreamSynchronize(stream);
    };
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  launch_all();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&ready, graph, 0);
  cudaGraphDestroy(graph);
  return [stream, owner = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
    cudaGraphLaunch(owner.get(), stream);
    cudaStreamSynchronize(stream);
  };
}

}  // namespace linerate::bench
