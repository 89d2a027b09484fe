#include <vector>

#include <linerate/error.hpp>

#include "device/cuda/cuda.hpp"
#include "device/sides.hpp"

namespace linerate::device::cuda {

#if CUDART_VERSION >= 12080

namespace {

class BatchCall final : public Batch {
 public:
  BatchCall(CUcontext context, cudaStream_t stream, const Sides& sides,
            std::span<const Block> blocks)
      : context_(context), stream_(stream) {
    for (const Block& block : blocks) {
      destinations_.push_back(pointer_in(sides.destination, block.destination));
      sources_.push_back(pointer_in(sides.source, block.source));
      sizes_.push_back(block.bytes);
    }
    // The order that the documentation recommends for each kind of source.
    attributes_.srcAccessOrder = sides.source.kind == MemoryKind::pageable
                                     ? cudaMemcpySrcAccessOrderAny
                                     : cudaMemcpySrcAccessOrderStream;
  }

  void enqueue() override {
    std::size_t first = 0;
    try {
      call(context_, {"cudaMemcpyBatchAsync"}, [&] {
#if CUDART_VERSION >= 13000
        return cudaMemcpyBatchAsync(destinations_.data(), sources_.data(), sizes_.data(),
                                    sizes_.size(), &attributes_, &first, 1, stream_);
#else
        std::size_t failed = 0;
        return cudaMemcpyBatchAsync(destinations_.data(), sources_.data(), sizes_.data(),
                                    sizes_.size(), &attributes_, &first, 1, &failed, stream_);
#endif
      });
    } catch (const DeviceError& error) {
      if (error.code() == cudaErrorCallRequiresNewerDriver ||
          error.code() == cudaErrorNotSupported) {
        throw Unsupported(error.what());
      }
      throw;
    }
  }

 private:
  CUcontext context_;
  cudaStream_t stream_;
  std::vector<void*> destinations_;
  std::vector<void*> sources_;
  std::vector<std::size_t> sizes_;
  cudaMemcpyAttributes attributes_{};
};

}  // namespace

std::unique_ptr<Batch> create_batch(CUcontext context, cudaStream_t stream, const Sides& sides,
                                    std::span<const Block> blocks) {
  return std::make_unique<BatchCall>(context, stream, sides, blocks);
}

#else

std::unique_ptr<Batch> create_batch(CUcontext /*context*/, cudaStream_t /*stream*/,
                                    const Sides& /*sides*/, std::span<const Block> /*blocks*/) {
  throw Unsupported("cudaMemcpyBatchAsync needs a build with CUDA 12.8 or later");
}

#endif

}  // namespace linerate::device::cuda
