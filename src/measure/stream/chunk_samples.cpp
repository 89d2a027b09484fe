#include "measure/stream/chunk_samples.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace linerate::measure {
namespace {

using Kind = Activity::Kind;
using std::chrono::nanoseconds;

// The length of the union of intervals that come in order of their starts.
struct Covered {
  nanoseconds total{};
  nanoseconds end = nanoseconds::min();

  void add(const Activity& activity) {
    const nanoseconds from = std::max(end, activity.start);
    end = std::max(from, activity.start + activity.duration);
    total += end - from;
  }
};

}  // namespace

Json chunk_samples(const StreamShape& shape, std::span<const Activity> timeline) {
  std::vector<Activity> by_start(timeline.begin(), timeline.end());
  std::ranges::sort(by_start, {}, &Activity::start);
  std::vector<std::map<Kind, Covered>> chunks(shape.passes * shape.chunks());
  for (const Activity& activity : by_start) {
    chunks.at(activity.pass * shape.chunks() + activity.chunk)[activity.kind].add(activity);
  }
  Json samples = Json::array();
  for (std::uint64_t at = 0; at < chunks.size(); ++at) {
    const auto time = [&](Kind kind) { return chunks[at][kind].total.count(); };
    const std::uint64_t chunk = at % shape.chunks();
    samples.push_back(
        {{"pass", at / shape.chunks()},
         {"chunk", chunk},
         {"bytes", std::min(shape.chunk_bytes, shape.bytes - chunk * shape.chunk_bytes)},
         {"staging_ns", time(Kind::staging) + time(Kind::unstaging)},
         {"dma_ns", time(Kind::upload) + time(Kind::download)},
         {"kernel_ns", time(Kind::kernel)}});
  }
  return samples;
}

}  // namespace linerate::measure
