#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <linerate/copy_blocks.hpp>
#include <linerate/error.hpp>

#include "move/blocks/prepared_list.hpp"
#include "move/entry.hpp"

namespace linerate {
namespace {

move::BlockList checked_list(Queue queue, const device::Sides& sides, Blocks blocks) {
  move::check_sides(queue, sides);
  if (blocks.size() > 0 && blocks.data() == nullptr) {
    throw InvalidArgument("the list of blocks is null");
  }
  move::BlockList list({blocks.data(), blocks.size()});
  if (list.summary().count > 0) {
    move::check_bounds(sides, list.summary(), list.blocks());
  }
  return list;
}

}  // namespace

void copy_blocks(Queue queue, const BlockSide& destination, const BlockSide& source,
                 Blocks blocks) {
  const auto borrowed = move::enter(queue);
  const device::Sides sides{destination, source};
  const move::BlockList list = checked_list(queue, sides, blocks);
  const move::Summary& summary = list.summary();
  if (summary.count == 0) {
    return;
  }
  if (summary.bytes > summary.destination.bytes()) {
    throw InvalidArgument(
        fmt::format("destinations overlap: {} bytes go into a range of {}. Preparing the list "
                    "names two of them",
                    summary.bytes, summary.destination.bytes()));
  }
  const auto first = std::ranges::find_if(list.blocks(), &Block::bytes);
  const move::Placement placement = move::check_memory(borrowed->device(), sides, summary,
                                                       {first, 1}, first - list.blocks().begin());
  if (const move::Way way = move::choose_way(borrowed->device(), sides, summary, placement);
      way == move::Way::kernel) {
    move::launch_once(*borrowed, move::path_of(sides, borrowed->device().traits()), list);
  } else {
    move::copy_without_launch(*borrowed, way, sides, placement, list, nullptr);
  }
}

PreparedBlocks::PreparedBlocks() noexcept = default;

PreparedBlocks::PreparedBlocks(Queue queue, const BlockSide& destination, const BlockSide& source,
                               Blocks blocks) {
  const auto borrowed = move::enter(queue);
  const device::Sides sides{destination, source};
  if (const move::BlockList list = checked_list(queue, sides, blocks); list.summary().count > 0) {
    list_ = std::make_unique<move::PreparedList>(*borrowed, sides, list);
  }
}

PreparedBlocks::PreparedBlocks(PreparedBlocks&&) noexcept = default;

PreparedBlocks& PreparedBlocks::operator=(PreparedBlocks&& other) noexcept {
  PreparedBlocks taken(std::move(other));
  list_.swap(taken.list_);
  return *this;
}

PreparedBlocks::~PreparedBlocks() { move::abandon_if_forked(list_); }

void copy_blocks(Queue queue, const PreparedBlocks& blocks) {
  if (blocks.list_) {
    blocks.list_->run(queue, nullptr);
  }
}

void copy_blocks(Queue queue, const BlockSide& destination, const BlockSide& source,
                 const PreparedBlocks& blocks) {
  if (blocks.list_) {
    const device::Sides moved{destination, source};
    blocks.list_->run(queue, &moved);
  }
}

}  // namespace linerate
