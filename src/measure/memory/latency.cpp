#include "measure/memory/latency.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "device/drain.hpp"
#include "measure/harness.hpp"

namespace linerate::kernels {

extern const device::Kernel link_chain;
extern const device::Kernel chase_chain;

}  // namespace linerate::kernels

namespace linerate::measure {
namespace {

constexpr std::uint64_t node_bytes = 128;
constexpr std::uint64_t hops_per_step = 256;
// A launch finds the first cache level empty. Loading this much again takes under 0.5% of a batch.
constexpr std::uint64_t largest_reloaded = 512 * KiB;

class Chase {
 public:
  Chase(device::Queue& queue, DeviceSpan memory)
      : queue_(queue),
        memory_(memory),
        nodes_(memory.size / node_bytes),
        tally_(queue),
        stopwatch_(queue.create_stopwatch()) {
    const device::Traits traits = queue.device().traits();
    group_size_ = traits.kind == device::Kind::cpu ? 1 : std::min(256U, traits.largest_group);
    queue.launch(kernels::link_chain, {.groups = traits.compute_units, .group_size = group_size_},
                 {memory, nodes_});
    follow(0, true);
  }

  Seconds time(std::uint64_t steps) {
    stopwatch_->start();
    follow(steps * hops_per_step, memory_.size <= largest_reloaded);
    stopwatch_->stop();
    return stopwatch_->read();
  }

  void verify() {
    const auto sum_to = [](std::uint64_t last) { return last * (last + 1) / 2; };
    const auto expected = static_cast<std::uint32_t>((preloads_ + hops_ / nodes_) * sum_to(nodes_) +
                                                     sum_to(hops_ % nodes_));
    require_checksum(tally_, expected, "the links that were followed");
  }

 private:
  void follow(std::uint64_t hops, bool preload) {
    const std::uint64_t preloads = preload ? 1 : 0;
    queue_.launch(kernels::chase_chain, {.group_size = group_size_},
                  {memory_, tally_.span(), nodes_, hops_ % nodes_, hops, preloads});
    hops_ += hops;
    preloads_ += preloads;
  }

  device::Queue& queue_;
  DeviceSpan memory_;
  std::uint64_t nodes_;
  Tally tally_;
  std::unique_ptr<device::Stopwatch> stopwatch_;
  unsigned group_size_ = 1;
  std::uint64_t hops_ = 0;
  std::uint64_t preloads_ = 0;
};

}  // namespace

Figure measure_latency(Bench& bench, DeviceSpan memory) {
  if (memory.size > longest_chain_bytes) {
    throw Unsupported(fmt::format("a chain can have at most {}", format_size(longest_chain_bytes)));
  }
  const device::Drain drain(bench.queue(0, Timer::device));
  Chase chase(bench.queue(0, Timer::device), memory);
  const Batch batch = [&](std::uint64_t steps) { return std::vector{chase.time(steps)}; };
  const StopRule& rule = bench.stop_rule();
  const std::uint64_t steps = calibrate(batch, rule, Timer::device);
  const Estimate hop =
      sample([&](std::uint64_t /*hops*/) { return batch(steps); }, steps * hops_per_step, rule)
          .front();
  chase.verify();
  return to_nanoseconds(hop, Timer::device, rule);
}

}  // namespace linerate::measure
