// What is kept on the device, and what moves.

#include <fcntl.h>
#include <sys/mman.h>

#include <atomic>

#include "host/descriptor.hpp"
#include "move/pipeline/pipelines.hpp"
#include "move/ring.hpp"
#include "support/scratch.hpp"

namespace linerate::test::pipelines {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Field;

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

RUN_ON_EACH_DEVICE(Pipelines);

}  // namespace
}  // namespace linerate::test::pipelines
