#include <atomic>
#include <limits>
#include <string>
#include <thread>

#include <linerate/transfer.hpp>
#include <linerate/transpose.hpp>

#include "host/allowance.hpp"
#include "measure/arena.hpp"
#include "measure/transpose/transposed.hpp"
#include "support/property.hpp"
#include "support/transposes.hpp"

namespace linerate {
namespace {

using test::Bytes;
using test::random_bytes;
using test::same;
using test::Transposal;

class Transpose : public test::TransposesOnEachDevice {
 protected:
  [[nodiscard]] testing::AssertionResult is_exact_given(const TransposeShape& shape,
                                                        const Transposal& meant) const {
    return is_exact(meant, [&](DeviceSpan destination, DeviceSpan source) {
      transpose(queue->view(), destination, source, shape);
    });
  }
};

TEST_P(Transpose, IsExactOnAnyLayout) {
  test::expect_property([&] {
    const Transposal transposal = test::draw_transposal(std::uint64_t{1} << test::draw(0, 4));
    const auto result = is_exact_given(transposal.shape, transposal);
    RC_LOG(result.message());
    RC_ASSERT(static_cast<bool>(result));
  });
}

TEST_P(Transpose, PitchesAndStridesDefaultToNoGaps) {
  EXPECT_TRUE(is_exact_given({2, 3, 4}, {2, 3, 4}));
  EXPECT_TRUE(is_exact_given({50, 7, 4, 3}, {50, 7, 4, 3}));
  EXPECT_TRUE(is_exact_given({2, 3, 4, 1, 0, 0, 1, 1}, {2, 3, 4}));  // One matrix has no stride.
  Transposal pitched(50, 7, 4, 3);
  pitched.add_source_gaps(1, 0);
  pitched.add_destination_gaps(14, 0);
  EXPECT_TRUE(is_exact_given({50, 7, 4, 3, 32, 256}, pitched));
}

TEST_P(Transpose, MillionsOfRowsOrColumnsFitOneLaunch) {
  EXPECT_TRUE(is_exact_given({3'000'000, 3, 4}, {3'000'000, 3, 4}));
  EXPECT_TRUE(is_exact_given({3, 3'000'000, 4}, {3, 3'000'000, 4}));
}

TEST_P(Transpose, AnEmptyMatrixDoesNothing) {
  const DeviceSpan nothing{info().backend, nullptr, 0, 0};
  int calls = 0;
  const test::Injection counting([&](const device::Call&) {
    ++calls;
    return device::Fault::none;
  });
  for (const TransposeShape& shape : {TransposeShape{0, 5, 4}, {5, 0, 4}, {5, 5, 4, 0}}) {
    transpose(queue->view(), nothing, nothing, shape);
  }
  EXPECT_EQ(calls, 0);
}

TEST_P(Transpose, BadArgumentsAreNamedAndNothingIsWritten) {
  const Bytes contents = random_bytes(2000, 1);
  const auto buffer = buffer_with(contents);
  const DeviceSpan low = buffer->span().subspan(0, 800);
  const DeviceSpan high = buffer->span().subspan(800);
  DeviceSpan foreign = low;
  foreign.backend = info().backend == Backend::cuda ? Backend::opencl : Backend::cuda;
  constexpr std::uint64_t huge = std::numeric_limits<std::uint64_t>::max();
  constexpr std::uint64_t root = std::uint64_t{1} << 32U;
  struct Bad {
    DeviceSpan destination;
    DeviceSpan source;
    TransposeShape shape;
    std::string message;
  };
  for (const Bad& bad : std::vector<Bad>{
           {high, low, {10, 20, 3}, "not 3"},
           {high, low, {10, 20, 0}, "not 0"},
           {high, low, {1, 1, 32}, "not 32"},
           {high, low, {10, 21, 4}, "840 bytes do not fit a source of 800"},
           {low, high, {10, 20, 4, 1, 0, 44}, "876 bytes do not fit a destination of 800"},
           {high, low, {10, 10, 4, 3}, "1200 bytes do not fit a source"},
           {high, low, {10, 20, 4, 1, 76}, "source pitch of 76 bytes is too small for a row of 80"},
           {high, low, {10, 20, 4, 1, 0, 36}, "destination pitch of 36 bytes is too small"},
           {high, low, {5, 5, 4, 1, 22}, "source pitch of 22 bytes is not a multiple"},
           {high, low, {5, 5, 4, 2, 0, 0, 96}, "source stride of 96 bytes is too small"},
           {high, low, {5, 5, 4, 2, 0, 0, 0, 101}, "destination stride of 101 bytes is not a"},
           {high, low, {root, root, 1}, "overflows"},
           {high, low, {1, huge, 16}, "overflows"},
           {high, low, {2, 2, 4, huge}, "overflows"},
           {high, low, {2, 2, 4, 1, huge - 3}, "overflows"},
           {high, low.subspan(2), {5, 5, 4}, "source is not aligned"},
           {high.subspan(8), low, {5, 5, 16}, "destination is not aligned"},
           {low, low, {5, 5, 4}, "overlap"},
           {low.subspan(96), low, {5, 5, 4}, "overlap"},
           {low, low.subspan(96), {5, 5, 4}, "overlap"},
           {high, foreign, {5, 5, 4}, "different back ends"},
           {{info().backend, nullptr, 0, 100}, low, {5, 5, 4}, "destination is null"}}) {
    EXPECT_THAT([&] { transpose(queue->view(), bad.destination, bad.source, bad.shape); },
                testing::ThrowsMessage<InvalidArgument>(testing::HasSubstr(bad.message)));
  }
  EXPECT_TRUE(same(contents_of(buffer->span()), contents));
}

TEST_P(Transpose, BothSidesMayTouchWithinOneBuffer) {
  Bytes expected = random_bytes(2UL * 35, 1);
  const auto buffer = buffer_with(expected);
  Transposal upward(5, 7, 1);
  upward.destination_offset = 35;
  test::transpose_on_host(upward, expected, expected);
  transpose(queue->view(), buffer->span().subspan(35), buffer->span(), {5, 7, 1});
  transpose(queue->view(), buffer->span(), buffer->span().subspan(35), {7, 5, 1});
  EXPECT_TRUE(same(contents_of(buffer->span()), expected));
}

TEST_P(Transpose, ReturnsWhileEarlierWorkRuns) {
  const Transposal transposal(300, 200, 4);
  ASSERT_TRUE(is_exact_given(transposal.shape, transposal));  // Builds the kernel.
  EXPECT_TRUE(is_exact(transposal, [&](DeviceSpan destination, DeviceSpan source) {
    const auto earlier = occupy(*queue, long_enough);
    transpose(queue->view(), destination, source, transposal.shape);
    EXPECT_FALSE(earlier->done());
  }));
}

// Launches may overlap, so each must wait for what the last one writes, and for what it reads.
TEST_P(Transpose, EachOfAChainSeesTheResultOfTheLast) {
  constexpr std::uint64_t elements = 2UL * 3 * 5 * 7 * 11 * 13 * 17;
  Bytes expected = random_bytes(4 * elements, 1);
  Bytes other(expected.size());
  auto from = buffer_with(expected);
  auto to = buffer_with(other);
  std::vector<Transposal> chain;
  for (int round = 0; round < 10; ++round) {
    chain.insert(chain.end(), {{714, 715, 4},
                               {elements / 3, 3, 4},
                               {5, elements / 5, 4},
                               {7, 11, 4, elements / 77},
                               {1001, 510, 4}});
  }
  for (const Transposal& link : chain) {
    test::transpose_on_host(link, other, expected);
    expected.swap(other);
  }
  for (const Transposal& link : chain) {
    transpose(queue->view(), to->span(), from->span(), link.shape);
    from.swap(to);
  }
  EXPECT_TRUE(same(contents_of(from->span()), expected));
}

TEST_P(Transpose, ThreadsMayShareAKernelAndAQueue) {
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads(8);
  for (std::uint64_t index = 0; index < threads.size(); ++index) {
    threads[index] = std::jthread([&, index] {
      for (std::uint64_t round = 0; round < 20; ++round) {
        const Transposal transposal(130 + index, 110 + round, 4);
        wrong += is_exact_given(transposal.shape, transposal) ? 0 : 1;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(wrong, 0);
}

TEST_P(Transpose, PassesFourBillionElements) {
  constexpr std::uint64_t room = 4 * GiB + 64 * MiB;
  const bool gpu = info().kind != device::Kind::cpu;
  if (info().max_buffer_bytes < room || info().memory_bytes < 2 * room ||
      host::available_memory() < (gpu ? 2 : 4) * room) {
    GTEST_SKIP() << "too little memory";
  }
  const measure::Pattern pattern(1);
  const host::Pages memory(room);
  memory.prepare_for_pinning();  // Huge pages are quicker to touch.
  measure::fill(memory.bytes(), 0, pattern);
  const auto source = device->allocate(room);
  const auto destination = device->allocate(room);
  upload(queue->view(), source->span(), memory.bytes());

  std::vector<TransposeShape> shapes{{65'539, 65'551, 1}};
  if (gpu) {  // One for each of the other kernels, with each count past 32 bits where it can be.
    shapes.insert(shapes.end(), {{(4 * GiB + 5) / 3 + 9, 3, 1},
                                 {1, 4 * GiB + 7, 1},
                                 {3, (4 * GiB + 5) / 3 + 9, 1},
                                 {4 * GiB + 7, 1, 1},
                                 {3, 5, 1, 4 * GiB / 15 + 99}});
  }
  for (const TransposeShape& shape : shapes) {
    const measure::Rotation whole(shape.rows * shape.cols * shape.batch, 1);
    const auto result = memory.bytes().first(whole.window_bytes());
    transpose(queue->view(), destination->span(), source->span(), shape);
    download(queue->view(), result, destination->span());
    EXPECT_NO_THROW(
        whole.verify(result, 0, measure::transposed(pattern, whole, shape.rows, shape.cols, 1)))
        << shape.rows << " x " << shape.cols;
  }
}

RUN_ON_EACH_DEVICE(Transpose);

}  // namespace
}  // namespace linerate
