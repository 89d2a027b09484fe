// Chooses the way that each list takes.

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>
#include <linerate/copy_blocks.hpp>
#include <linerate/error.hpp>

#include "move/blocks/arrange.hpp"
#include "move/blocks/staged.hpp"
#include "move/entry.hpp"
#include "move/mapping.hpp"
#include "move/transfer.hpp"

namespace linerate {
namespace move {
namespace {

using device::Sides;

enum class Way : std::uint8_t {
  driver,     // The vendor's copy of each block.
  transfers,  // An upload or download of each.
  kernel,
  staged,
};

// A launch with its table, or a staged piece, costs as much as this many of the vendor's copies.
constexpr std::uint64_t most_plain_copies = 4;

Way way_for_pageable(const device::Device& device, const Sides& sides, const Summary& list) {
  // Staging would give a CPU device twice the work.
  if (sides.to_host() && list.count <= kernels::blocks::FEW && list.bytes < smallest_mapped &&
      device.maps_in_place()) {
    return Way::driver;
  }
  if (list.count > most_plain_copies) {
    return Way::staged;
  }
  if (sides.to_host()) {
    if (list.bytes < smallest_staged_download && list.count < most_plain_copies) {
      return Way::driver;
    }
    return list.count == 1 ? Way::transfers : Way::staged;  // Each download would wait.
  }
  return list.bytes <= largest_inline_write && device.buffers_writes() ? Way::driver
                                                                       : Way::transfers;
}

Way way_for_pinned(const Summary& list, const Placement& placement) {
  // A copy engine is 8% faster than a kernel over PCIe, and pauses 2 to 3 us between copies.
  constexpr std::uint64_t long_for_dma = 2 * MiB;
  if (list.count < most_plain_copies || list.bytes / list.count >= long_for_dma) {
    return Way::driver;
  }
  if (placement.kernels_reach) {
    return Way::kernel;
  }
  return list.count <= kernels::blocks::FEW ? Way::driver : Way::staged;
}

Way choose_way(const device::Device& device, const Sides& sides, const Summary& list,
               const Placement& placement) {
  if (sides.has(MemoryKind::pageable)) {
    return way_for_pageable(device, sides, list);
  }
  if (sides.has(MemoryKind::pinned)) {
    return way_for_pinned(list, placement);
  }
  // A GPU launches a few blocks faster than its driver starts one copy. A CPU needs a table.
  const bool tiny = list.count <= kernels::blocks::FEW && list.bytes < smallest_mapped;
  return tiny && device.maps_in_place() ? Way::driver : Way::kernel;
}

kernels::blocks::Path path_of(const Sides& sides, const device::Traits& traits) {
  return {.destination = sides.destination.span,
          .source = sides.source.span,
          .traits = traits,
          .crosses_link = sides.has(MemoryKind::pinned)};
}

// Every way but the kernel's.
void copy_without_launch(device::Queue& queue, Way way, const Sides& sides, const BlockList& list,
                         const PiecePlans* plans) {
  if (way == Way::staged) {
    if (sides.source.kind == MemoryKind::pinned) {
      queue.finish();  // Earlier work may still be writing it.
    }
    copy_staged(queue, sides, list, plans);
    return;
  }
  for (const Block& block : list.blocks()) {
    if (block.bytes == 0) {
      continue;
    }
    if (way == Way::driver) {
      sides.copy(queue, block);
    } else if (sides.from_host()) {
      upload(queue, device::part_of(sides.destination, block.destination, block.bytes),
             device::pointer_in(sides.source, block.source));
    } else {
      download(queue, device::pointer_in(sides.destination, block.destination),
               device::part_of(sides.source, block.source, block.bytes));
    }
  }
  if (way == Way::driver && sides.destination.kind == MemoryKind::pageable) {
    queue.finish();
  }
}

BlockList checked_list(Queue queue, const Sides& sides, Blocks blocks) {
  check_sides(queue, sides);
  if (blocks.size() > 0 && blocks.data() == nullptr) {
    throw InvalidArgument("the list of blocks is null");
  }
  BlockList list({blocks.data(), blocks.size()});
  if (list.summary().count > 0) {
    check_bounds(sides, list.summary(), list.blocks());
  }
  return list;
}

}  // namespace

class PreparedList : Immovable {
 public:
  PreparedList(device::Queue& queue, const Sides& sides, const BlockList& given)
      : context_(queue.view().backend, queue.device().context_id()),
        sides_(sides),
        traits_(queue.device().traits()),
        summary_(given.summary()),
        placement_(check_memory(queue.device(), sides, summary_, given.blocks(), 0)),
        blocks_(arrange(given, sides, placement_)),
        list_(blocks_),
        way_(choose_way(queue.device(), sides, list_.summary(), placement_)) {
    if (way_ == Way::kernel) {
      launch_ = {list_, {0, summary_.bytes}, path_of(sides, traits_)};
      table_ = BlockLaunch::make_resident(queue.device(), {&launch_});
      list_ = BlockList({});
      blocks_ = std::vector<Block>();
    } else if (way_ == Way::staged) {
      pieces_ = plan_pieces(queue.device(), sides, list_);
    }
  }

  void run(Queue view, const Sides* moved) const {
    const bool device_alone = way_ != Way::staged && !sides_.has(MemoryKind::pageable);
    const auto queue = enter(view, device_alone ? Capture::allowed : Capture::refused);
    if (context_ != std::pair(view.backend, queue->device().context_id())) {
      throw InvalidArgument("the list was prepared for another context");
    }
    if (moved != nullptr) {
      check_move(*queue, *moved);
    }
    const Sides& sides = moved != nullptr ? *moved : sides_;
    if (way_ == Way::kernel) {
      Scratch unused(*queue);
      launch_.run(*queue, path_of(sides, traits_), unused);
    } else {
      copy_without_launch(*queue, way_, sides, list_, &pieces_);
    }
  }

 private:
  void check_move(const device::Queue& queue, const Sides& moved) const {
    const auto kinds = [](const Sides& of) {
      return std::tuple(of.destination.kind, of.destination.is_anywhere, of.source.kind,
                        of.source.is_anywhere);
    };
    if (kinds(moved) != kinds(sides_)) {
      throw InvalidArgument("the list was prepared for other kinds of sides");
    }
    check_sides(queue.view(), moved);
    check_bounds(moved, summary_, {});
    const Placement placement = check_memory(queue.device(), moved, summary_, {}, 0);
    if (way_ == Way::kernel && !placement.kernels_reach) {
      throw InvalidArgument("the list was prepared for pinned memory that kernels can reach");
    }
    if (hulls_meet(summary_, placement) &&
        placement.source_to_destination != placement_.source_to_destination) {
      throw InvalidArgument(
          "the sources now lie among the destinations; prepare the list for these sides");
    }
  }

  std::pair<Backend, std::uint64_t> context_;
  Sides sides_;
  device::Traits traits_;
  Summary summary_;
  Placement placement_;
  std::vector<Block> blocks_;
  BlockList list_;
  Way way_;
  BlockLaunch launch_;
  std::unique_ptr<device::Buffer> table_;
  PiecePlans pieces_;
};

}  // namespace move

void copy_blocks(Queue queue, const BlockSide& destination, const BlockSide& source,
                 Blocks blocks) {
  const auto borrowed = move::enter(queue);
  const device::Sides sides{destination, source};
  const move::BlockList list = move::checked_list(queue, sides, blocks);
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
    move::copy_without_launch(*borrowed, way, sides, list, nullptr);
  }
}

PreparedBlocks::PreparedBlocks() noexcept = default;

PreparedBlocks::PreparedBlocks(Queue queue, const BlockSide& destination, const BlockSide& source,
                               Blocks blocks) {
  const auto borrowed = move::enter(queue);
  const device::Sides sides{destination, source};
  if (const move::BlockList list = move::checked_list(queue, sides, blocks);
      list.summary().count > 0) {
    list_ = std::make_unique<move::PreparedList>(*borrowed, sides, list);
  }
}

PreparedBlocks::PreparedBlocks(PreparedBlocks&&) noexcept = default;

PreparedBlocks& PreparedBlocks::operator=(PreparedBlocks&& other) noexcept {
  PreparedBlocks taken(std::move(other));
  list_.swap(taken.list_);
  return *this;
}

PreparedBlocks::~PreparedBlocks() {
  if (move::in_forked_child()) {
    std::ignore = list_.release();  // Only the parent can talk to the driver.
  }
}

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
