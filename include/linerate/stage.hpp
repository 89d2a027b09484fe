#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <linerate/views.hpp>

// What a `Pipeline` hands to its stages, and what it tells about their runs.

namespace linerate {

/// One array's part of a chunk.
struct ChunkPart {
  DeviceSpan buffer;     ///< It starts at its handle, and its size is the part's length.
  std::uint64_t offset;  ///< In bytes, from the start of the array.
};

/// What a stage works on. The buffers are valid for the work that this call enqueues.
struct Chunk {
  Queue queue;
  std::size_t device;  ///< The place of that queue among the pipeline's.
  std::uint64_t index;
  std::vector<ChunkPart> parts;  ///< One for each of the stage's arrays, in their order.
};

/// Enqueues the work for one chunk on `chunk.queue`. It need not wait for it.
using Stage = std::function<void(const Chunk& chunk)>;

struct StageTimes {
  std::uint64_t chunks = 0;
  /// Of the stage's pass, from its start until all of its work has ended.
  std::chrono::nanoseconds elapsed{};
  /// Within the stage's function.
  std::chrono::nanoseconds host{};
  /// The queue's time from the start of its work to the end, waits for the function included,
  /// summed over the devices. OpenCL tells this only on queues with `CL_QUEUE_PROFILING_ENABLE`.
  std::optional<std::chrono::nanoseconds> device;
};

/// Totals over a pipeline's life. Each array's part of a chunk counts by itself.
struct CacheStatistics {
  std::uint64_t hits = 0;    ///< Needed on a device, and found there.
  std::uint64_t misses = 0;  ///< Needed on a device, and uploaded.
  std::uint64_t evictions = 0;
  std::uint64_t uploaded_bytes = 0;
  std::uint64_t written_back_bytes = 0;

  /// Zero until a chunk has been needed.
  [[nodiscard]] double hit_rate() const {
    return hits == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(hits + misses);
  }

  /// What has happened since `earlier` was read.
  [[nodiscard]] CacheStatistics since(const CacheStatistics& earlier) const {
    return {hits - earlier.hits, misses - earlier.misses, evictions - earlier.evictions,
            uploaded_bytes - earlier.uploaded_bytes,
            written_back_bytes - earlier.written_back_bytes};
  }
};

/// What the host holds of one chunk of an array, after a run.
struct WrittenBack {
  /// The result of this many of the run's first passes. With 0, it is as it was before the run.
  std::uint32_t passes = 0;
  /// A failure caught it while it was being changed, so it may hold anything.
  bool torn = false;
};

/// One stretch of work on a chunk.
struct Activity {
  enum class Kind : std::uint8_t {
    staging,    ///< The host copies from an array into pinned memory.
    upload,     ///< DMA to the device.
    kernel,     ///< What one stage enqueued.
    download,   ///< DMA from the device.
    unstaging,  ///< The host copies from pinned memory into an array.
  };

  Kind kind = Kind::kernel;
  std::size_t device = 0;
  std::size_t pass = 0;
  std::uint64_t chunk = 0;
  std::uint64_t bytes = 0;
  std::chrono::nanoseconds start{};  ///< From the start of the run.
  std::chrono::nanoseconds duration{};
};

}  // namespace linerate
