#include "measure/copy/copier.hpp"

#include <algorithm>
#include <bit>

#include "host/allowance.hpp"

namespace linerate::measure {

void Copier::run(Waiter& waiter, const device::Sides& sides) {
  device::Queue& queue = waiter.queue();
  if (method_ == "driver") {
    for (const Block& block : blocks_) {
      waiter.await([&] { sides.copy(queue, block); });
    }
  } else if (method_ == "queued") {
    waiter.await([&] {
      for (const Block& block : blocks_) {
        sides.copy(queue, block);
      }
    });
  } else if (method_ == "batch") {
    std::unique_ptr<device::Batch>& batch = batches_[&queue];
    if (!batch) {
      batch = queue.create_batch(sides, blocks_);
    }
    waiter.await([&] { batch->enqueue(); });
  } else if (method_ == "one-off") {
    waiter.await([&] { copy_blocks(queue.view(), sides.destination, sides.source, blocks_); });
  } else {
    if (!prepare_time) {
      const auto start = Clock::now();
      prepared_ = {queue.view(), sides.destination, sides.source, blocks_};
      prepare_time = Clock::now() - start;
    }
    waiter.await([&] { copy_blocks(queue.view(), sides.destination, sides.source, prepared_); });
  }
}

std::uint64_t most_copies(const std::string& method) {
  // A list and its preparation take up to 100 bytes a block, and a driver's commands far more.
  const bool holds_commands = method == "queued" || method == "batch";
  const std::uint64_t fitting = host::available_memory() / (holds_commands ? 8 * KiB : 256);
  // PoCL's command buffers take time that grows with the square of their length.
  return std::clamp<std::uint64_t>(std::bit_floor(fitting), 1,
                                   method == "batch" ? 16 * KiB : 16 * MiB);
}

}  // namespace linerate::measure
