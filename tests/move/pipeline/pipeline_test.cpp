#include <fcntl.h>
#include <sys/mman.h>

#include <atomic>
#include <map>
#include <thread>

#include "host/descriptor.hpp"
#include "move/ring.hpp"
#include "support/devices.hpp"
#include "support/folds.hpp"
#include "support/scratch.hpp"

namespace linerate::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::uint64_t chunk = 64 * KiB;
constexpr std::uint64_t chunks = 64;
constexpr PipelineOptions copying{.always_copy = true};
constexpr Fold fold;

void idle(const Chunk& /*chunk*/) {}

Bytes folded(Bytes data, int passes = 1) {
  for (; passes > 0; --passes) {
    fold(data, data);
  }
  return data;
}

// True unless the wait is far too long.
template <class Ready>
bool comes_true(const Ready& ready) {
  for (const auto deadline = Clock::now() + std::chrono::seconds(20); !ready();) {
    if (Clock::now() > deadline) {
      return false;
    }
    std::this_thread::yield();
  }
  return true;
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

TEST_P(Pipelines, HitCloseToHalfWithHalfThePoolAndAllocateNoMore) {
  std::atomic<std::uint64_t> allocated = 0;
  const Injection watch([&](const device::Call& call) {
    allocated += role_of(call) == "allocate" && call.bytes != move::Ring::capacity ? call.bytes : 0;
    return device::Fault::none;
  });
  Pipeline pipeline = with_pool(chunks / 2);
  const auto array = pipeline.read_only(data, chunk);
  const CacheStatistics first = scan(pipeline, array);
  EXPECT_EQ(first.hits, 0U);
  EXPECT_EQ(first.uploaded_bytes, data.size());
  EXPECT_EQ(first.evictions, chunks / 2);
  for (int pass = 0; pass < 10; ++pass) {
    const CacheStatistics later = scan(pipeline, array);
    EXPECT_THAT(later.hit_rate(), AllOf(testing::Ge(0.43), testing::Le(0.5)));
    EXPECT_EQ(later.uploaded_bytes, later.misses * chunk);
    EXPECT_EQ(later.evictions, later.misses);
    EXPECT_EQ(later.written_back_bytes, 0U);
  }
  EXPECT_EQ(allocated, data.size() / 2);
}

TEST_P(Pipelines, WriteAResidentChunkBackOnceForAllPasses) {
  const Bytes expected = folded(data, 3);
  Pipeline pipeline(queue->view(), largest_size, copying);  // It takes only what the data needs.
  const auto array = pipeline.read_write(data, chunk);
  for (int pass = 0; pass < 3; ++pass) {
    pipeline.enqueue({array}, fold);
    pipeline.barrier();
  }
  pipeline.run();
  EXPECT_TRUE(same(data, expected));
  EXPECT_EQ(pipeline.statistics().uploaded_bytes, data.size());
  EXPECT_EQ(pipeline.statistics().written_back_bytes, data.size());
  EXPECT_THAT(pipeline.written_back(array), Each(Field(&WrittenBack::passes, 3)));
  EXPECT_EQ(scan(pipeline, array).hits, chunks);
}

TEST_P(Pipelines, NeverUploadWhatIsOnlyWrittenOrTransient) {
  Bytes result(data.size());
  Pipeline pipeline = with_pool(8);
  const auto scratch = pipeline.transient(data.size(), chunk);
  pipeline.enqueue({scratch, pipeline.read_only(data, chunk)}, Fold{0, 5});
  pipeline.enqueue({pipeline.write_only(result, chunk), scratch}, Fold{0, 251});
  pipeline.run();
  EXPECT_TRUE(same(result, data));
  EXPECT_EQ(pipeline.statistics().uploaded_bytes, data.size());
  EXPECT_EQ(pipeline.statistics().written_back_bytes, data.size());
}

TEST_P(Pipelines, CopyNothingToADeviceThatSharesTheHostsMemory) {
  const Bytes expected = folded(data);
  Pipeline pipeline(queue->view(), 2 * chunk);
  pipeline.enqueue({pipeline.read_write(data, chunk)}, fold);
  std::atomic<std::uint64_t> copied = 0;
  const Injection watch([&](const device::Call& call) {
    copied += role_of(call) == "copy" ? call.bytes : 0;
    return device::Fault::none;
  });
  pipeline.run();
  EXPECT_TRUE(same(data, expected));
  const std::uint64_t each_way = device->shares(data) ? 0 : data.size();
  EXPECT_EQ(copied, 2 * each_way);
  EXPECT_EQ(pipeline.statistics().uploaded_bytes, each_way);
  EXPECT_TRUE(info().kind != device::Kind::cpu || each_way == 0);
}

TEST_P(Pipelines, UploadAgainJustWhatTheHostChanged) {
  Pipeline pipeline = with_pool(chunks);
  const auto array = pipeline.read_only(data, chunk);
  scan(pipeline, array);
  pipeline.host_changed(array, chunk - 1, chunk + 2);
  pipeline.host_changed(array, 9 * chunk + 1, 0);
  EXPECT_EQ(scan(pipeline, array).misses, 3U);
  pipeline.host_changed(array);
  EXPECT_EQ(scan(pipeline, array).misses, chunks);
  EXPECT_THROW(pipeline.host_changed(array, 1, data.size()), InvalidArgument);
}

TEST_P(Pipelines, KeepHittingWhenArraysTakeTurnsAndMoveOnWhenOneIsLeft) {
  const Bytes other = random_bytes(data.size(), 2);
  Pipeline pipeline = with_pool(chunks);
  const auto first = pipeline.read_only(data, chunk);
  const auto second = pipeline.read_only(other, chunk);
  for (int round = 0; round < 4; ++round) {
    const std::uint64_t hits = scan(pipeline, first).hits + scan(pipeline, second).hits;
    EXPECT_GE(hits, round > 0 ? chunks * 3 / 4 : 0);
  }
  scan(pipeline, second);
  EXPECT_EQ(scan(pipeline, second).hits, chunks);
}

TEST_P(Pipelines, GiveThePoolToWhatIsReadWhateverElseComesAndGoes) {
  Bytes old = data;
  Bytes result(data.size());
  Pipeline pipeline = with_pool(chunks / 2);
  scan(pipeline, pipeline.read_only(old, chunk));
  auto output = pipeline.write_only(result, chunk);
  const auto input = pipeline.read_only(data, chunk);
  CacheStatistics before;
  for (int run = 0; run < 3; ++run) {
    before = pipeline.statistics();
    for (int pass = 0; pass < 2; ++pass) {
      pipeline.enqueue({output, input}, Fold{0, 0});
      pipeline.barrier();
    }
    pipeline.run();
    pipeline.remove(output);
    output = pipeline.write_only(result, chunk);
  }
  EXPECT_GE(pipeline.statistics().since(before).hit_rate(), 0.35);
  EXPECT_TRUE(same(result, data));
}

TEST_P(Pipelines, LetABarrierChangeOnlyAReadOnlyArray) {
  Bytes result(data.size());
  Pipeline pipeline = with_pool(2 * chunks);
  const auto input = pipeline.read_only(data, chunk);
  const auto output = pipeline.write_only(result, chunk);
  pipeline.enqueue({output, input}, [&](const Chunk& at) {
    EXPECT_THROW(pipeline.host_changed(input), InvalidState);
    Fold{0, 0}(at);
  });
  pipeline.barrier([&] {
    data.back() = ~data.back();
    pipeline.host_changed(input, data.size() - 1);
    EXPECT_THROW(pipeline.host_changed(output), InvalidState);
  });
  pipeline.enqueue({output, input}, Fold{0, 0});
  pipeline.run();
  EXPECT_TRUE(same(result, data));
  EXPECT_EQ(pipeline.statistics().misses, chunks + 1);
}

TEST_P(Pipelines, GiveARemovedArraysMemoryToTheNext) {
  Pipeline pipeline = with_pool(16);
  const auto first = pipeline.read_write(data, chunk);
  pipeline.enqueue({first}, fold);
  EXPECT_THROW(pipeline.remove(first), InvalidState);
  pipeline.run();
  pipeline.remove(first);
  EXPECT_THROW(pipeline.enqueue({first}, fold), InvalidArgument);

  data = random_bytes(data.size(), 3);
  const Bytes expected = folded(data);
  const Injection no_more([](const device::Call& call) {
    return role_of(call) == "allocate" ? device::Fault::out_of_memory : device::Fault::none;
  });
  pipeline.enqueue({pipeline.read_write(data, chunk)}, fold);
  pipeline.run();
  EXPECT_TRUE(same(data, expected));
}

TEST_P(Pipelines, ReadAndWriteMappedFiles) {
  const Scratch scratch;
  const auto map = [&](const char* name, int protection) {
    scratch.write(name, {reinterpret_cast<const char*>(data.data()), data.size()});
    const host::Descriptor file(open(scratch.path(name).c_str(), O_RDWR | O_CLOEXEC));
    return mmap(nullptr, data.size(), protection, MAP_SHARED, file.get(), 0);
  };
  for (const bool always_copy : {false, true}) {
    void* input = map("input", PROT_READ);
    void* output = map("output", PROT_READ | PROT_WRITE);
    Pipeline pipeline(queue->view(), 6 * chunk, {.always_copy = always_copy});
    pipeline.enqueue({pipeline.read_write(output, data.size(), chunk),
                      pipeline.read_only(input, data.size(), chunk)},
                     fold);
    pipeline.run();
    munmap(input, data.size());
    munmap(output, data.size());
    const std::string saved = scratch.read("output");
    EXPECT_TRUE(same(std::as_bytes(std::span(saved)), folded(data)));
  }
}

TEST_P(Pipelines, GoOnTransferringWhileAStageBlocks) {
  const Bytes expected = folded(data);
  std::atomic<std::uint64_t> up = 0;
  std::atomic<std::uint64_t> down = 0;
  const Injection watch([&](const device::Call& call) {
    (call.source != nullptr ? up : down) += role_of(call) == "copy" ? call.bytes : 0;
    return device::Fault::none;
  });
  Pipeline pipeline = with_pool(8);
  pipeline.enqueue({pipeline.read_write(data, chunk)}, [&](const Chunk& at) {
    if (at.index == 20) {
      EXPECT_TRUE(comes_true([&] { return up >= 22 * chunk && down >= 20 * chunk; }));
    }
    fold(at);
  });
  pipeline.run();
  EXPECT_TRUE(same(data, expected));
}

TEST_P(Pipelines, WorkWithoutTheRing) {
  const Bytes expected = folded(data);
  const Injection no_pinning([](const device::Call& call) {
    const bool ring = call.bytes == move::Ring::capacity;
    return ring ? device::Fault::out_of_memory : device::Fault::none;
  });
  // A CPU device's ring needs no driver, so it is taken instead.
  std::vector<std::unique_ptr<device::Queue>> others;
  const auto ring = move::Ring::of(*queue);
  std::vector<move::Ring::Lease> leases;
  do {
    leases.push_back(
        ring->try_lease(*others.emplace_back(new_queue()), 16 * MiB, move::Reuse::late));
  } while (leases.back());

  Pipeline pipeline = with_pool(4);
  pipeline.enqueue({pipeline.read_write(data, 3 * chunk / 2)}, fold);
  pipeline.run();
  EXPECT_TRUE(same(data, expected));
  EXPECT_EQ(pipeline.statistics().written_back_bytes, data.size());
}

TEST_P(Pipelines, EndEachPassBeforeTheBarrierAndFollowEarlierWork) {
  const auto earlier = occupy(*queue, Seconds(0.05));
  const auto second = new_queue();
  std::vector<std::unique_ptr<device::Event>> ends;
  std::vector<std::string> calls;
  Pipeline pipeline({queue->view(), second->view()}, chunk, copying);
  const auto array = pipeline.read_only(data.data(), 3 * chunk - 1, chunk);
  const auto note = [&](const std::string& name) {
    return [&, name](const Chunk& at) {
      EXPECT_TRUE(earlier->done());
      calls.push_back(name + std::to_string(at.index) + "@" + std::to_string(at.device));
      EXPECT_EQ(at.parts.front().buffer.size, at.index == 2 ? chunk - 1 : chunk);
      device::borrow(at.queue)->record(*ends.emplace_back(device->create_event({})));
    };
  };
  auto first = pipeline.enqueue({array}, note("a"));
  pipeline.enqueue({array}, note("b"));
  pipeline.barrier([&] {
    EXPECT_TRUE(std::ranges::all_of(ends, &device::Event::done));
    EXPECT_EQ(first.get().chunks, 3U);
    EXPECT_EQ(pipeline.statistics().misses, 3U);
    EXPECT_THROW(pipeline.run(), InvalidState);
    calls.emplace_back("|");
  });
  pipeline.enqueue({array}, note("c"));
  pipeline.run();
  EXPECT_THAT(calls, testing::ElementsAre("a0@0", "b0@0", "a1@1", "b1@1", "a2@0", "b2@0", "|",
                                          "c0@0", "c1@1", "c2@0"));
  EXPECT_EQ(pipeline.statistics().hits, 1U);  // The second device has kept its only chunk.
}

TEST_P(Pipelines, TimeEachStageAndEachTransfer) {
  const auto timed = device->create_queue(device::Timestamps::on);
  Pipeline pipeline(timed->view(), 8 * chunk, {.always_copy = true, .record_timeline = true});
  const auto array = pipeline.read_write(data, chunk);
  auto working = pipeline.enqueue({array}, fold);
  auto sleeping = pipeline.enqueue({array}, [](const Chunk& at) {
    std::this_thread::sleep_for(std::chrono::milliseconds(at.index == 0 ? 20 : 0));
  });
  pipeline.run();
  const StageTimes work = working.get();
  const StageTimes sleep = sleeping.get();
  EXPECT_GE(sleep.host, std::chrono::milliseconds(20));
  EXPECT_GE(work.elapsed, work.host + sleep.host);
  EXPECT_GT(work.device, std::chrono::nanoseconds(0));

  const std::vector<Activity> timeline = pipeline.timeline();
  EXPECT_TRUE(std::ranges::is_sorted(timeline, {}, &Activity::start));
  std::map<std::pair<Activity::Kind, std::uint64_t>, std::uint64_t> bytes;
  for (const Activity& activity : timeline) {
    bytes[{activity.kind, activity.chunk}] += activity.bytes;
    EXPECT_GE(activity.duration.count(), 0);
  }
  EXPECT_EQ(bytes.size(), 5 * chunks);
  for (const auto& [key, sum] : bytes) {
    EXPECT_EQ(sum, key.first == Activity::Kind::kernel ? 2 * chunk : chunk);
  }
}

TEST_P(Pipelines, SayWhenAQueueHasNoClock) {
  const bool has_clock = info().backend == Backend::cuda;
  Pipeline pipeline = with_pool(2);
  auto times = pipeline.enqueue({pipeline.read_only(data, chunk)}, idle);
  pipeline.run();
  EXPECT_EQ(times.get().device.has_value(), has_clock);
  EXPECT_TRUE(pipeline.timeline().empty());
  if (!has_clock) {
    EXPECT_THROW(Pipeline(queue->view(), chunk, {.record_timeline = true}), InvalidArgument);
  }
}

TEST_P(Pipelines, WriteBackTheChunksBeforeAFailedStageAndFreeThePool) {
  Bytes expected = data;
  fold(std::span(expected).first(40 * chunk), expected);
  Pipeline pipeline = with_pool(chunks);
  const auto array = pipeline.read_write(data, chunk);
  auto times = pipeline.enqueue({array}, [](const Chunk& at) {
    fold(at);
    if (at.index == 40) {
      throw std::out_of_range("the caller's own");
    }
  });
  EXPECT_THROW(pipeline.run(), std::out_of_range);
  EXPECT_THROW(times.get(), std::out_of_range);
  EXPECT_TRUE(same(data, expected));
  const std::vector<WrittenBack> written = pipeline.written_back(array);
  EXPECT_EQ(std::ranges::count(written, 1U, &WrittenBack::passes), 40);

  const Injection full([](const device::Call& call) {
    return role_of(call) == "allocate" ? device::Fault::out_of_memory : device::Fault::none;
  });
  EXPECT_THROW(scan(pipeline, array), OutOfMemory);
  EXPECT_TRUE(same(data, expected));
}

TEST_P(Pipelines, CancelWhatIsEnqueuedAndNothingLater) {
  Pipeline pipeline = with_pool(2);
  const auto array = pipeline.read_only(data, chunk);
  pipeline.cancel();
  EXPECT_EQ(scan(pipeline, array).misses, chunks);
  auto times = pipeline.enqueue({array}, [](const Chunk&) { ADD_FAILURE(); });
  pipeline.cancel();
  EXPECT_THROW(pipeline.run(), Cancelled);
  EXPECT_THROW(times.get(), Cancelled);
  EXPECT_EQ(scan(pipeline, array).misses, chunks);
}

TEST_P(Pipelines, RefuseWhatCannotRunBeforeAnyWork) {
  Pipeline pipeline = with_pool(2);
  const auto array = pipeline.read_write(data, chunk);
  const auto refused = [&](const char* cause, const auto& call) {
    EXPECT_THAT(call, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  };
  const auto scratch = [&](std::uint64_t count, std::uint64_t bytes) {
    return pipeline.transient(count * bytes, bytes);
  };
  refused("make 64, and", [&] { pipeline.enqueue({array, scratch(65, 1)}, fold); });
  refused("too small", [&] { pipeline.enqueue({array, scratch(chunks, chunk + 1)}, fold); });
  pipeline.enqueue({array}, fold);
  refused("make 63", [&] { pipeline.enqueue({scratch(63, 1)}, fold); });
  refused("takes 131073", [&] { pipeline.enqueue({scratch(chunks, chunk + 1)}, fold); });
  refused("at least one array", [&] { pipeline.enqueue({}, fold); });
  refused("a function", [&] { pipeline.enqueue({array}, {}); });
  refused("not registered", [&] { with_pool(2).enqueue({array}, fold); });
  refused("overlaps", [&] { pipeline.read_only(&data.back(), 1); });
  refused("null", [&] { pipeline.read_only(nullptr, 1); });
  refused("chunk size is 0", [&] { pipeline.transient(1, 0); });
  refused("larger ones", [&] { scratch(Pipeline::most_chunks + 1, 1); });
  std::vector<std::array<float, 3>> points(5);
  refused("split values of 12", [&] { pipeline.read_only(points, 16); });
  refused("cut alike", [&] {
    Pipeline other(queue->view(), GiB);
    other.enqueue({other.transient(18'000'000), other.transient(24'000'000)}, fold);
  });
  refused("remove those", [&] {
    for (std::size_t count = 0; count < Pipeline::most_arrays; ++count) {
      scratch(1, 1);
    }
  });
  refused("at least one queue", [] { Pipeline(std::vector<Queue>{}, 1); });

  const Bytes expected = folded(data);
  pipeline.run();  // Just the one stage that was accepted.
  EXPECT_TRUE(same(data, expected));
}

TEST_P(Pipelines, TakeEmptyArraysAndWholeValuesByDefault) {
  Bytes nothing;
  std::vector<std::array<std::byte, 12>> points(Pipeline::default_chunk_bytes / 12 + 1);
  Pipeline moved_from(queue->view(), Pipeline::default_chunk_bytes, copying);
  Pipeline pipeline = std::move(moved_from);
  auto times = pipeline.enqueue({pipeline.read_write(nothing)}, fold);
  pipeline.barrier();
  std::vector<std::uint64_t> lengths;
  pipeline.enqueue({pipeline.read_only(points)},
                   [&](const Chunk& at) { lengths.push_back(at.parts.front().buffer.size); });
  pipeline.run();
  EXPECT_EQ(times.get().chunks, 0U);
  EXPECT_THAT(lengths, testing::ElementsAre(12 * (points.size() - 1), 12));
}

RUN_ON_EACH_DEVICE(Pipelines);

}  // namespace
}  // namespace linerate::test
