// What `copy_blocks` refuses, and what it says.

#include "support/block_copies.hpp"
#include "support/property.hpp"

namespace linerate {
namespace {

using test::Bytes;
using test::draw;
using test::is_refused;
using test::Use;
using List = std::vector<Block>;

class BlockChecks : public test::BlockCopiesOnEachDevice {
 protected:
  void SetUp() override {
    BlockCopiesOnEachDevice::SetUp();
    one = buffer_with(untouched);
    other = buffer_with(Bytes(size));
  }

  void TearDown() override {
    EXPECT_TRUE(test::same(contents_of(one->span()), untouched));
    BlockCopiesOnEachDevice::TearDown();
  }

  [[nodiscard]] auto copying(Use use, BlockSide to, BlockSide from, const List& blocks) const {
    return [=, this] { copy(use, to, from, blocks); };
  }

  [[nodiscard]] auto preparing(BlockSide to, BlockSide from, const List& blocks) const {
    return [=, this] { const PreparedBlocks prepared(queue->view(), to, from, blocks); };
  }

  static constexpr std::uint64_t size = 100'000;
  Bytes untouched = test::random_bytes(size, 1);
  std::unique_ptr<device::Buffer> one;
  std::unique_ptr<device::Buffer> other;
};

TEST_P(BlockChecks, ABlockOutsideItsSideIsNamedAndNothingIsCopied) {
  const Bytes host(size);
  for (const Use use : test::uses) {
    for (const BlockSide& from : {BlockSide(other->span()), pageable(host)}) {
      for (const auto& [block, words] :
           {std::pair{Block{size - 4, 0, 5}, "does not fit a destination of 100000 bytes"},
            {Block{0, size, 1}, "does not fit a source"},
            {Block{UINT64_MAX, 0, 2}, "does not fit a destination"},
            {Block{0, UINT64_MAX - 1, 9}, "does not fit a source"},
            {Block{1, 1, UINT64_MAX}, "does not fit a destination"}}) {
        List blocks(40'000, {5, 5, 1});
        blocks[39'000] = block;
        EXPECT_THAT(copying(use, one->span(), from, blocks), is_refused("block 39000 (", words));
      }
    }
  }
}

TEST_P(BlockChecks, SidesMustBeUsable) {
  const List block{{0, 0, 1}};
  const Bytes constant(8);
  Bytes host(8);
  DeviceSpan foreign = one->span();
  foreign.backend = foreign.backend == Backend::cuda ? Backend::opencl : Backend::cuda;
  const BlockSide addresses = anywhere(MemoryKind::pageable);
  for (const Use use : test::uses) {
    EXPECT_THAT(copying(use, pageable(host), pageable(constant), block), is_refused("both sides"));
    EXPECT_THAT(copying(use, pageable(constant), one->span(), block), is_refused("const"));
    EXPECT_THAT(copying(use, foreign, other->span(), block), is_refused("different back ends"));
    EXPECT_THAT(copying(use, one->span(), pageable(static_cast<char*>(nullptr), 8), block),
                is_refused("source is null"));
    EXPECT_THAT(copying(use, one->span(), addresses, block), is_refused("block 0", "null source"));
    EXPECT_THAT(copying(use, one->span(), addresses, {{0, GiB * GiB, 1}}), is_refused("256 TiB"));
    EXPECT_THAT([&] { copy(use, one->span(), other->span(), {nullptr, 3}); },
                is_refused("is null"));
  }
}

TEST_P(BlockChecks, PreparingNamesBothBlocksOfAnOverlap) {
  EXPECT_THAT(
      preparing(one->span(), other->span(), {{500, 0, 10}, {7, 7, 0}, {0, 0, 9}, {491, 3, 10}}),
      is_refused("the destinations of block 0 (10 bytes from 0 to 500) and block 3 (10 "
                 "bytes from 3 to 491) overlap"));
  EXPECT_THAT(preparing(one->span(), other->span(), {{0, 0, 1}, {5, 5, 5}, {5, 5, 5}}),
              is_refused("block 1 (", "block 2 ("));
  EXPECT_THAT(preparing(one->span(), one->span(), {{0, 900, 10}, {700, 9, 10}}),
              is_refused("the destination of block 0 (", "the source of block 1 ("));
  EXPECT_THAT(preparing(one->span().subspan(50), one->span(), {{0, 41, 10}}),
              is_refused("the destination of block 0 (", "the source of block 0 ("));
}

TEST_P(BlockChecks, PreparingRefusesExactlyTheListsWithAnOverlap) {
  int refused = 0;
  test::expect_property([&] {
    const std::uint64_t to_start = draw(0, 60);
    const std::uint64_t from_start = draw(0, 60);
    List blocks(draw(1, 5));
    for (Block& block : blocks) {
      block = {draw(0, 60), draw(0, 60), draw(0, 8)};
    }
    std::array<int, 256> writers{};
    std::array<bool, 256> read{};
    for (const Block& block : blocks) {
      for (std::uint64_t at = 0; at < block.bytes; ++at) {
        ++writers.at(to_start + block.destination + at);
        read.at(from_start + block.source + at) = true;
      }
    }
    bool overlap = false;
    for (std::size_t at = 0; at < writers.size(); ++at) {
      overlap = overlap || writers.at(at) + (read.at(at) ? 1 : 0) > 1;
    }
    const auto prepare =
        preparing(one->span().subspan(to_start), one->span().subspan(from_start), blocks);
    RC_ASSERT(testing::Value(prepare, is_refused("overlap")) == overlap);
    refused += overlap ? 1 : 0;
  });
  EXPECT_GT(refused, 0);
}

TEST_P(BlockChecks, AnOverlapIsFoundInALongShuffledList) {
  List blocks = test::gather(45'000, 1).blocks;
  for (Block& block : blocks) {
    block = {block.source / 17 * 2, 1 + block.destination * 2, 1};
  }
  EXPECT_NO_THROW(preparing(one->span(), one->span(), blocks)());
  blocks[44'000].source = blocks[123].destination;
  EXPECT_THAT(preparing(one->span(), one->span(), blocks),
              is_refused("block 123 (", "block 44000 ("));
  blocks[40'000].destination = blocks[77].destination;
  EXPECT_THAT(preparing(one->span(), other->span(), blocks),
              is_refused("block 77 (", "block 40000 ("));
}

TEST_P(BlockChecks, AOneOffCallRefusesMoreBytesThanItsDestinationsSpan) {
  EXPECT_THAT(copying(Use::once, one->span(), other->span(), {{0, 0, 10}, {9, 0, 10}}),
              is_refused("20 bytes go into a range of 19"));
}

TEST_P(BlockChecks, OtherSidesAreCheckedToo) {
  const List blocks{{0, 10, 10}, {20, 30, 10}};
  const DeviceSpan span = other->span();
  const PreparedBlocks prepared(queue->view(), span, span, blocks);
  const auto running = [&](BlockSide to, BlockSide from) {
    return [=, &prepared, this] { copy_blocks(queue->view(), to, from, prepared); };
  };
  EXPECT_NO_THROW(running(span.subspan(7), span.subspan(7))());
  EXPECT_NO_THROW(running(span.subspan(40), span)());
  EXPECT_THAT(running(one->span().subspan(5), one->span()), is_refused("among the destinations"));
  EXPECT_THAT(running(one->span().subspan(0, 29), span), is_refused("destination of 29 bytes"));
  EXPECT_THAT(running(one->span(), pageable(untouched)), is_refused("other kinds"));
}

RUN_ON_EACH_DEVICE(BlockChecks);

}  // namespace
}  // namespace linerate
