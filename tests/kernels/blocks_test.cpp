// Every block-copy kernel, on every device that can run it: a CPU device runs the GPU's too.

#include <set>

#include "kernels/blocks/plan.hpp"
#include "move/blocks/launches.hpp"
#include "support/block_lists.hpp"
#include "support/property.hpp"

namespace linerate::kernels::blocks {
namespace {

using test::BlockList;
using test::Bytes;
using test::draw;

Plan plan_of(const BlockList& list, const Path& path) {
  Planner planner(path, list.blocks.size(), 0);
  for (const Block& block : list.blocks) {
    planner.add(block);
  }
  return std::move(planner).finish();
}

class BlockKernels : public test::OnEachDevice {
 protected:
  // The source ends with its last block, so that a checker sees any load past it. The plan is made
  // for sides at offset 0.
  testing::AssertionResult is_exact(const BlockList& list, Path path, std::uint64_t to_offset = 0,
                                    std::uint64_t from_offset = 0) {
    const Plan plan = plan_of(list, path);
    for (const std::uint64_t tile : std::span(plan.table).subspan(plan.index_at)) {
      forms.insert({DESTINATION_FORM_OF(tile), SOURCE_FORM_OF(tile)});
    }
    const Bytes source = test::random_bytes(from_offset + list.source_bytes, 1);
    Bytes expected = test::random_bytes(to_offset + list.destination_bytes + 64, 2);
    const auto from = buffer_with(source);
    const auto to = buffer_with(expected);
    const auto table = device->allocate(detail::bytes_in(plan.table) + (plan.has_table() ? 0 : 1));
    if (plan.has_table()) {
      queue->write_and_wait(table->span(), plan.table.data());
    }
    path.destination = to->span().subspan(to_offset);
    path.source = from->span().subspan(from_offset);
    launch(*queue, path, plan, table->span());
    test::copy_on_host(list.blocks, std::span(expected).subspan(to_offset),
                       std::span(source).subspan(from_offset));
    return test::same(contents_of(to->span()), expected);
  }

  std::set<uint> forms;
};

TEST_P(BlockKernels, ThoseForGpusAreExactOnAnyLayout) {
  test::expect_property([&] {
    const Path path{.traits = {.compute_units = static_cast<unsigned>(draw(1, 3))},
                    .crosses_link = draw(0, 1) == 0};
    const std::uint64_t moved = draw(0, 1);
    const auto result =
        is_exact(test::draw_block_list(11, 17), path, moved * draw(1, 200), moved * draw(1, 200));
    RC_LOG(result.message());
    RC_ASSERT(static_cast<bool>(result));
  });
  EXPECT_THAT(forms, testing::ElementsAre(IN_FULL, EVENLY_SPACED, INDEXED));
}

TEST_P(BlockKernels, TheOneForCpusIsExactOnAnyLayout) {
  if (info().kind != device::Kind::cpu) {
    GTEST_SKIP() << "not a CPU";
  }
  test::expect_property([&] {
    // Without a cache, it streams.
    const Path path{.traits = {.kind = device::Kind::cpu, .cache_bytes = draw(0, 1) * GiB}};
    const auto result = is_exact(test::draw_block_list(11, 17), path, draw(0, 70), draw(0, 70));
    RC_LOG(result.message());
    RC_ASSERT(static_cast<bool>(result));
  });
}

TEST_P(BlockKernels, EveryShortBlockIsExactAtEveryAlignment) {
  BlockList list;
  for (std::uint64_t bytes = 1; bytes <= 150; ++bytes) {
    for (std::uint64_t offsets = 0; offsets < 16UL * 16; ++offsets) {
      list.add({round_up(list.destination_bytes + 1, 16) + offsets / 16, offsets % 16, bytes});
    }
  }
  EXPECT_TRUE(is_exact(list, {}));
  EXPECT_TRUE(is_exact(list, {.traits = device->traits()}));
}

TEST_P(BlockKernels, AFewBlocksAreExactAroundTheirCuts) {
  for (std::uint64_t lead = 0; lead < LINE_BYTES; lead += 9) {
    BlockList list;
    for (std::uint64_t bytes = TILE_BYTES - lead - 2; list.blocks.size() < FEW; bytes += 2) {
      list.add({round_up(list.destination_bytes + 1, LINE_BYTES) + lead, bytes % 5, bytes});
    }
    EXPECT_FALSE(plan_of(list, {}).has_table());
    EXPECT_TRUE(is_exact(list, {}));
  }
}

RUN_ON_EACH_DEVICE(BlockKernels);

TEST(BlockPlans, AGatherOfEqualBlocksNeedsAboutFourBytesForEach) {
  const BlockList list = test::gather(100'000, 64);
  EXPECT_LT(detail::bytes_in(plan_of(list, {}).table), 4.5 * 100'000);
}

TEST(BlockPlans, OneGiantAmongTinyBlocksIsSpreadOverTiles) {
  BlockList list = test::gather(1000, 5);
  list.add({list.destination_bytes, 3, 64 * MiB});
  const Plan plan = plan_of(list, {});
  EXPECT_GE(plan.tiles, 64 * MiB / TILE_BYTES);
  EXPECT_LE(plan.tiles, 65 * MiB / (TILE_BYTES - LINE_BYTES));
}

TEST(BlockPlans, TheLargestLaunchOfAnySizesFitsScratchMemory) {
  test::expect_property([] {
    // Sources too far apart for any short form, and as many blocks as a stretch can touch.
    const std::uint64_t bytes = test::draw_size(15);
    const std::uint64_t count =
        std::min(move::most_blocks_in_launch + 512, move::most_bytes_in_launch / bytes);
    BlockList list;
    for (std::uint64_t index = 0; index < count; ++index) {
      list.add({list.destination_bytes + index % 7, index % 3 * GiB * KiB + index, bytes});
    }
    const Path path{.traits = {.compute_units = static_cast<unsigned>(test::draw_size(12))}};
    RC_ASSERT(detail::bytes_in(plan_of(list, path).table) <= move::Scratch::table_bytes);
  });
}

}  // namespace
}  // namespace linerate::kernels::blocks
