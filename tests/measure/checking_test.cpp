// Test data, its verification, and the memory that it may take.

#include <bit>
#include <cstring>
#include <set>

#include "measure/budget.hpp"
#include "measure/pattern.hpp"
#include "measure/rotation.hpp"
#include "measure/transpose/transposed.hpp"
#include "support/property.hpp"
#include "support/transposes.hpp"

namespace linerate::measure {
namespace {

using test::Bytes;
using test::draw;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Pattern, NoWordRepeatsAndBitsAreBalanced) {
  std::set<std::uint64_t> seen;
  int ones = 0;
  for (const std::uint64_t seed : {0, 1}) {
    for (const std::uint64_t offset : {0 * GiB, 4 * GiB, 32 * GiB}) {
      std::vector<std::uint64_t> words(10'000);
      Pattern(seed).fill(std::as_writable_bytes(std::span(words)), offset);
      for (const std::uint64_t word : words) {
        seen.insert(word);
        ones += std::popcount(word);
      }
    }
  }
  EXPECT_EQ(seen.size(), 60'000U);
  EXPECT_NEAR(ones / 60'000.0, 32, 0.1);
}

TEST(Pattern, FindsAnyOneFlippedBitInAnyPart) {
  const Pattern pattern(3);
  const Bytes whole = test::random_bytes(20'000, 3);
  test::expect_property([&] {
    const std::uint64_t offset = draw(0, 99);
    Bytes part(&whole[offset], &whole[offset + test::draw_size(14)]);
    RC_ASSERT(!compare(pattern, part, offset).has_value());
    const std::uint64_t at = draw(0, part.size() - 1);
    part[at] ^= std::byte{1} << draw(0, 7);
    const auto wrong = compare(pattern, part, offset).value_or(Mismatch{});
    RC_ASSERT(wrong.offset == offset + at);
    RC_ASSERT((wrong.expected == whole[offset + at] && wrong.found == part[at]));
  });
}

TEST(Pattern, PoisonDiffersInEveryByte) {
  const Bytes data = test::random_bytes(1001, 4);
  Bytes poison(data.size());
  Poison{Pattern(4)}(poison, 0);
  for (std::size_t at = 0; at < data.size(); ++at) {
    ASSERT_EQ(poison[at], ~data[at]);
  }
}

TEST(Rotation, VisitsAlignedWindowsInTurn) {
  Rotation rotation(5000, 3);
  EXPECT_EQ(rotation.next(), 0U);
  EXPECT_EQ(rotation.next(), 8192U);
  EXPECT_EQ(rotation.visited_bytes(), 2 * 8192U);
  EXPECT_EQ(rotation.next(), 2 * 8192U);
  EXPECT_EQ(rotation.next(), 0U);
  EXPECT_EQ(rotation.visited_bytes(), rotation.arena_bytes());
}

TEST(Rotation, NamesTheFirstWrongByteAndCatchesOverruns) {
  const Rotation rotation(5000, 200);
  const Pattern pattern(5);
  Bytes arena(rotation.arena_bytes());
  Poison{pattern}(arena, 0);
  const auto verify = [&] { rotation.verify(arena, 0, pattern); };
  EXPECT_THAT(verify, ThrowsMessage<WrongData>(HasSubstr("offset 0:")));
  for (std::uint64_t window = 0; window < arena.size(); window += 8192) {
    pattern.fill({&arena[window], 5000}, window);
  }
  verify();
  arena[190 * 8192UL + 5000] ^= std::byte{1};
  EXPECT_THAT(verify, ThrowsMessage<WrongData>(HasSubstr("offset 5000, past the end")));
  arena[3 * 8192 + 17] ^= std::byte{1};
  EXPECT_THAT(verify, ThrowsMessage<WrongData>(testing::ContainsRegex(
                          "offset 17: expected 0x[0-9a-f]{2}, found 0x[0-9a-f]{2}")));
}

TEST(Transposed, IsTheReferenceInEachWindowAndThePatternBetween) {
  test::expect_property([] {
    const std::uint64_t element_bytes = std::uint64_t{1} << draw(0, 4);
    test::Transposal matrices(draw(1, 40), draw(1, 40), element_bytes, draw(1, 3));
    Rotation rotation(matrices.source_extent(), 2);
    const Bytes source = test::random_bytes(rotation.arena_bytes(), 6);
    Bytes expected = source;
    for (int window = 0; window < 2; ++window) {
      matrices.source_offset = matrices.destination_offset = rotation.next();
      test::transpose_on_host(matrices, expected, source);
    }
    const std::uint64_t offset = draw(0, source.size() / element_bytes - 1) * element_bytes;
    Bytes part(source.size() - offset);
    transposed(Pattern(6), rotation, matrices.shape.rows, matrices.shape.cols, element_bytes)(
        part, offset);
    RC_ASSERT(static_cast<bool>(test::same(part, std::span(expected).subspan(offset))));
  });
}

TEST(Budget, WorkWithinADeviceNeedsTheHostOnlyIfTheyShareMemory) {
  device::Info info{.max_buffer_bytes = 20 * GiB};
  const Demand demand{.window_bytes = 10 * GiB, .tracks = 2, .device_alone = true};
  EXPECT_EQ(windows_that_fit(1, demand, {GiB, 80 * GiB}, info), 1U);
  info.abilities.insert(device::Ability::shares_host_memory);
  EXPECT_THAT([&] { return windows_that_fit(1, demand, {GiB, 80 * GiB}, info); },
              ThrowsMessage<OutOfMemory>(HasSubstr("needs 20.0 GiB on the host")));
}

TEST(Budget, RotatesThroughTwiceTheCache) {
  EXPECT_EQ(windows_to_defeat(300 * MiB, {.window_bytes = 256 * MiB}), 3U);
  EXPECT_EQ(windows_to_defeat(300 * MiB, {.window_bytes = 64 * MiB, .tracks = 2}), 5U);
  EXPECT_EQ(windows_to_defeat(MiB, {.window_bytes = 1}), 512U);
  EXPECT_EQ(windows_to_defeat(MiB, {.window_bytes = 5 * GiB}), 1U);
}

TEST(Budget, ShrinksTheRotationAndThenRefusesWithBothSizes) {
  device::Info info{.max_buffer_bytes = 20 * GiB};
  const auto fit = [&](std::uint64_t bytes, std::uint64_t host, std::uint64_t on_device) {
    return [=, &info] {
      return windows_that_fit(10, {.window_bytes = bytes}, {host, on_device}, info);
    };
  };
  EXPECT_EQ(fit(GiB, 100 * GiB, 80 * GiB)(), 10U);
  EXPECT_EQ(fit(GiB, 100 * GiB, 6 * GiB)(), 3U);
  EXPECT_EQ(fit(6 * GiB, 100 * GiB, 6 * GiB)(), 1U);
  EXPECT_THAT(
      fit(7 * GiB, 100 * GiB, 6 * GiB),
      ThrowsMessage<OutOfMemory>(AllOf(HasSubstr("7.00 GiB on cuda:0"), HasSubstr("6.00 GiB"))));
  EXPECT_THAT(fit(21 * GiB, 100 * GiB, 80 * GiB),
              ThrowsMessage<OutOfMemory>(HasSubstr("one buffer")));
  EXPECT_THAT(fit(8 * GiB, 8 * GiB, 80 * GiB),
              ThrowsMessage<OutOfMemory>(HasSubstr("on the host")));
  EXPECT_EQ(fit(5 * GiB, 8 * GiB, 80 * GiB)(), 1U);
  info.abilities.insert(device::Ability::shares_host_memory);
  EXPECT_THAT(fit(5 * GiB, 8 * GiB, 80 * GiB),
              ThrowsMessage<OutOfMemory>(HasSubstr("needs 10.0 GiB")));
}

}  // namespace
}  // namespace linerate::measure
