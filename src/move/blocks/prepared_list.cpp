#include "move/blocks/prepared_list.hpp"

#include <tuple>

#include <linerate/error.hpp>

#include "move/blocks/arrange.hpp"
#include "move/entry.hpp"

namespace linerate::move {

using device::Sides;

PreparedList::PreparedList(device::Queue& queue, const Sides& sides, const BlockList& given)
    : context_(context_of(queue)),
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

void PreparedList::run(Queue view, const Sides* moved) const {
  const bool device_alone = way_ != Way::staged && !sides_.has(MemoryKind::pageable);
  const auto queue = enter(view, device_alone ? Capture::allowed : Capture::refused);
  if (context_ != context_of(*queue)) {
    throw InvalidArgument("the list was prepared for another context");
  }
  const Placement placement = moved != nullptr ? check_move(*queue, *moved) : placement_;
  const Sides& sides = moved != nullptr ? *moved : sides_;
  if (way_ == Way::kernel) {
    launch_.run_resident(*queue, path_of(sides, traits_));
  } else {
    copy_without_launch(*queue, way_, sides, placement, list_, &pieces_);
  }
}

Placement PreparedList::check_move(const device::Queue& queue, const Sides& moved) const {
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
  return placement;
}

}  // namespace linerate::move
