// Sixteen threads call every function of the library at once.

#include <latch>
#include <random>
#include <thread>

#include <linerate/linerate.hpp>

#include "support/block_copies.hpp"
#include "support/folds.hpp"
#include "support/transposes.hpp"

namespace linerate::test {
namespace {

class Crowd : public BlockCopiesOnEachDevice {
 protected:
  // Each step hands the data on through the device, so one comparison checks them all.
  void relay(Queue own, std::uint64_t seed) const {
    std::mt19937_64 random(seed);
    const Transposal matrix(1 + random() % 700, 1 + random() % 900, 4);
    const std::uint64_t bytes = matrix.source_extent();
    const Bytes data = random_bytes(bytes, seed);
    std::vector<Block> rotation;
    for (std::uint64_t at = 0, each = 1 + bytes / (1 + random() % 3000); at < bytes; at += each) {
      const std::uint64_t length = std::min(each, bytes - at);
      rotation.push_back({bytes - at - length, at, length});
    }
    const auto first = device->allocate(bytes);
    const auto second = device->allocate(bytes);
    const HostBuffer on_the_way(own, bytes);
    Bytes result(bytes);

    upload(own, first->span(), data);
    transpose(own, second->span(), first->span(), matrix.shape);
    copy_blocks(own, PreparedBlocks(own, first->span(), second->span(), rotation));
    download(own, on_the_way, first->span());
    copy_blocks(own, second->span(), pinned(on_the_way), rotation);
    copy_blocks(own, pageable(result), second->span(), rotation);
    Pipeline pipeline(own, MiB, {.always_copy = seed % 3 != 0});
    pipeline.enqueue({pipeline.read_write(result, 256 * KiB)}, Fold{});
    pipeline.run();
    if (seed % 16 == 5) {
      release(own);
    }

    Bytes expected(bytes);
    transpose_on_host(matrix, expected, data);
    for (int turn = 0; turn < 3; ++turn) {
      copy_on_host(rotation, expected, Bytes(expected));
    }
    Fold{}(expected, expected);
    EXPECT_TRUE(same(result, expected)) << "seed " << seed;
  }
};

TEST_P(Crowd, SixteenThreadsGetExactResultsOnTheirOwnQueuesOrASharedOne) {
  constexpr std::uint64_t threads = 16;
  std::latch start(threads);
  std::vector<std::jthread> crowd;
  crowd.reserve(threads);
  for (std::uint64_t thread = 0; thread < threads; ++thread) {
    crowd.emplace_back([&, thread] {
      const auto own = new_queue();
      start.arrive_and_wait();
      for (std::uint64_t round = 0; round < 4; ++round) {
        EXPECT_NO_THROW(relay((thread % 2 == 0 ? own : queue)->view(), round * threads + thread));
      }
    });
  }
}

RUN_ON_EACH_DEVICE(Crowd);

}  // namespace
}  // namespace linerate::test
