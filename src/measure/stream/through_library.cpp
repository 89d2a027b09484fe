#include <linerate/pipeline.hpp>

#include "measure/stream/streamer.hpp"

namespace linerate::measure {
namespace {

class LibraryStreamer final : public Streamer {
 public:
  LibraryStreamer(Bench& bench, const StreamShape& shape, Timer timer, bool always_copy)
      : shape_(shape),
        queue_(bench.queue(0, timer)),
        pipeline_(queue_.view(), shape.pool_bytes,
                  {.always_copy = always_copy, .record_timeline = timer == Timer::device}) {}

  StreamReport run(std::span<std::byte> data, std::uint64_t passes,
                   const ChunkWork& work) override {
    const Pipeline::Array array = shape_.round_trip ? pipeline_.read_write(data, shape_.chunk_bytes)
                                                    : pipeline_.read_only(data, shape_.chunk_bytes);
    std::vector<std::future<StageTimes>> times;
    for (std::uint64_t pass = 0; pass < passes; ++pass) {
      times.push_back(pipeline_.enqueue({array}, [&, pass](const Chunk& chunk) {
        work(queue_, 0, chunk.parts.front().buffer, chunk.parts.front().offset, pass);
      }));
      pipeline_.barrier();
    }
    const CacheStatistics before = pipeline_.statistics();
    pipeline_.run();
    pipeline_.remove(array);

    StreamReport report{.first_pass = times.front().get().elapsed,
                        .moved = pipeline_.statistics().since(before),
                        .timeline = pipeline_.timeline()};
    for (std::future<StageTimes>& later : std::span(times).subspan(1)) {
      report.later_passes += later.get().elapsed;
    }
    return report;
  }

 private:
  StreamShape shape_;
  device::Queue& queue_;
  Pipeline pipeline_;
};

}  // namespace

std::unique_ptr<Streamer> stream_through_library(Bench& bench, const StreamShape& shape,
                                                 Timer timer, bool always_copy) {
  return std::make_unique<LibraryStreamer>(bench, shape, timer, always_copy);
}

}  // namespace linerate::measure
