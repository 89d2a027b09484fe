// A batch of images from NCHW to NHWC: each is a matrix of channels x pixels.

#include <cstdint>
#include <numeric>
#include <vector>

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <linerate/opencl.hpp>

int main() {
  constexpr std::uint64_t images = 8;
  constexpr std::uint64_t channels = 3;
  constexpr std::uint64_t pixels = 224UL * 224;
  std::vector<float> nchw(images * channels * pixels);
  std::iota(nchw.begin(), nchw.end(), 0.0F);
  std::vector<float> nhwc(nchw.size());

  const cl::Buffer input(CL_MEM_READ_WRITE, nchw.size() * sizeof(float));
  const cl::Buffer output(CL_MEM_READ_WRITE, nchw.size() * sizeof(float));
  if (input() == nullptr) {
    return 77;  // No device.
  }
  using linerate::opencl::span;
  const auto queue = linerate::opencl::queue(cl::CommandQueue::getDefault()());
  linerate::upload(queue, span(input()), nchw);
  linerate::transpose(queue, span(output()), span(input()),
                      {channels, pixels, sizeof(float), images});
  linerate::download(queue, nhwc, span(output()));

  for (std::uint64_t at = 0; at < nhwc.size(); ++at) {
    const std::uint64_t image = at / (channels * pixels);
    if (nhwc[at] != nchw[(image * channels + at % channels) * pixels + at / channels % pixels]) {
      return 1;
    }
  }
}
