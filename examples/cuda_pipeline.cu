// y = a x + y over two vectors that are eight times the pool.

#include <algorithm>
#include <cstdio>
#include <vector>

#include <linerate/cuda.hpp>

namespace {

__global__ void axpy(float a, const float* x, float* y, std::size_t count) {
  const std::size_t at = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (at < count) {
    y[at] += a * x[at];
  }
}

}  // namespace

int main() {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreate(&stream) != cudaSuccess) {
    return 77;  // No GPU.
  }
  std::vector<float> x(128'000'001);
  std::generate(x.begin(), x.end(), [at = 0]() mutable { return static_cast<float>(at++ % 1001); });
  std::vector<float> y = x;

  linerate::Pipeline pipeline(linerate::cuda::queue(stream), 128 << 20);
  const std::vector arrays{pipeline.read_only(x), pipeline.read_write(y)};
  auto times = pipeline.enqueue(arrays, [&](const linerate::Chunk& chunk) {
    using linerate::cuda::pointer;
    const std::size_t count = chunk.parts[0].buffer.size / sizeof(float);
    axpy<<<(count + 255) / 256, 256, 0, linerate::cuda::stream(chunk.queue)>>>(
        2, pointer<float>(chunk.parts[0].buffer), pointer<float>(chunk.parts[1].buffer), count);
  });
  pipeline.run();

  std::printf("the pass took %.1f ms\n", times.get().elapsed.count() / 1e6);
  return std::equal(x.begin(), x.end(), y.begin(),
                    [](float in, float out) { return out == 3 * in; })
             ? 0
             : 1;
}
