// The parts of the library that need no device.

#include <algorithm>
#include <atomic>
#include <thread>

#include "move/free_list.hpp"
#include "move/host_copy.hpp"
#include "move/worker_pool.hpp"
#include "support/devices.hpp"
#include "support/property.hpp"

namespace linerate::move {
namespace {

using test::draw;

TEST(HostCopy, EqualsMemcpyAtAnyAlignment) {
  const test::Bytes source = test::random_bytes(20'000, 1);
  for (const auto copy : {stream_copy, demoting_copy}) {
    test::expect_property([&] {
      const std::uint64_t bytes = test::draw_size(14) - 1;
      const std::uint64_t from = draw(0, 127);
      const std::uint64_t to = draw(0, 127);
      test::Bytes found = test::random_bytes(bytes + 256, 2);
      test::Bytes expected = found;
      copy(&found[to], &source[from], bytes, draw(0, 1) == 0 ? nullptr : source.data());
      std::copy_n(&source[from], bytes, &expected[to]);
      RC_ASSERT(static_cast<bool>(test::same(found, expected)));
    });
  }
}

TEST(FreeList, NeverOverlapsAndMergesWhatComesBack) {
  test::expect_property([] {
    constexpr std::uint64_t capacity = 100;
    FreeList list(capacity);
    std::vector<std::pair<std::uint64_t, std::uint64_t>> taken;
    std::string map(capacity, '.');
    for (int step = 0; step < 100 || !taken.empty(); ++step) {
      if (step < 100 && (taken.empty() || draw(0, 2) > 0)) {
        const std::string hole(draw(1, 30), '.');
        const auto start = list.take(hole.size(), static_cast<Reuse>(draw(0, 1)));
        RC_ASSERT(start.has_value() == (map.find(hole) != std::string::npos));
        if (start) {
          RC_ASSERT(map.substr(*start, hole.size()) == hole);
          map.replace(*start, hole.size(), hole.size(), '#');
          taken.emplace_back(*start, hole.size());
        }
      } else {
        std::swap(taken[draw(0, taken.size() - 1)], taken.back());
        const auto [start, bytes] = taken.back();
        taken.pop_back();
        list.give_back(start, bytes);
        map.replace(start, bytes, bytes, '.');
      }
      RC_ASSERT(list.free() == static_cast<std::uint64_t>(std::ranges::count(map, '.')));
    }
    RC_ASSERT(list.take(capacity, Reuse::late).has_value());
  });
}

TEST(FreeList, ReusesEarlyOrLateAsAsked) {
  FreeList list(30);
  for (const std::uint64_t expected : {0, 10, 20, 0}) {
    EXPECT_EQ(list.take(10, Reuse::early), 0U);
    list.give_back(0, 10);
    EXPECT_EQ(list.take(10, Reuse::late), expected);
    list.give_back(expected, 10);
  }
}

TEST(Job, RunsOnlyWhatWasOffered) {
  std::atomic<std::uint64_t> sum = 0;
  {
    Job job(100, 8, [&](std::uint64_t slice) { sum += slice; });
    job.offer(10);
    job.finish(10);
    EXPECT_EQ(sum, 45U);
    EXPECT_FALSE(job.finished(11));
    job.offer(20);
  }
  EXPECT_EQ(sum, 190U);
}

TEST(Job, EachSliceRunsOnceWithMoreCallersThanLanes) {
  std::atomic<int> wrong = 0;
  const auto run_jobs = [&] {
    for (std::size_t slices = 0; slices < 200; ++slices) {
      std::vector<int> runs(slices);
      parallel_for(slices, [&](std::uint64_t slice) {
        ++runs[slice];
        std::this_thread::yield();
      });
      wrong += std::ranges::all_of(runs, [](int count) { return count == 1; }) ? 0 : 1;
    }
  };
  {
    std::vector<std::jthread> callers(24);
    std::ranges::generate(callers, [&] { return std::jthread(run_jobs); });
  }
  EXPECT_EQ(wrong, 0);
}

TEST(Job, SleepingWorkersWakeToHelp) {
  if (team_size() == 1) {
    GTEST_SKIP() << "one CPU has no workers";
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::atomic<bool> ran = false;
  Job job(1, 1, [&](std::uint64_t) { ran = true; });
  job.offer(1);
  for (int waits = 0; waits < 5000 && !ran; ++waits) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_TRUE(ran);
}

}  // namespace
}  // namespace linerate::move
