#pragma once

#include "support/devices.hpp"
#include "support/folds.hpp"

// One suite in three files. cache_test.cpp runs it on each device.

namespace linerate::test::pipelines {

inline constexpr std::uint64_t chunk = 64 * KiB;
inline constexpr std::uint64_t chunks = 64;
inline constexpr PipelineOptions copying{.always_copy = true};
inline constexpr Fold fold;

inline void idle(const Chunk& /*chunk*/) {}

inline Bytes folded(Bytes data, int passes = 1) {
  for (; passes > 0; --passes) {
    fold(data, data);
  }
  return data;
}

class Pipelines : public OnEachDevice {
 protected:
  [[nodiscard]] Pipeline with_pool(std::uint64_t slots) const {
    return {queue->view(), slots * chunk, copying};
  }

  // What one more run adds to the statistics.
  static CacheStatistics scan(Pipeline& pipeline, Pipeline::Array array) {
    const CacheStatistics before = pipeline.statistics();
    pipeline.enqueue({array}, idle);
    pipeline.run();
    return pipeline.statistics().since(before);
  }

  Bytes data = random_bytes(chunks * chunk, 1);
};

}  // namespace linerate::test::pipelines
