#include "move/blocks/piece_plans.hpp"

#include <algorithm>
#include <utility>

namespace linerate::move {
namespace {

PiecePlan plan_piece(const BlockList& list, Stretch piece, const device::Sides& sides,
                     const kernels::blocks::Path& path) {
  const bool gathers = sides.to_host();
  // Neighbours that are anywhere may lie in two allocations, which one DMA cannot span.
  const bool may_go_direct = !(gathers ? sides.source : sides.destination).is_anywhere;
  PiecePlan plan;
  for (std::uint64_t packed = 0; packed < piece.bytes;) {
    const Stretch stretch =
        list.stretch_from(piece.offset + packed, piece.bytes - packed, most_blocks_in_launch);
    kernels::blocks::Planner planner(path, list.blocks_in(stretch), stretch.bytes);
    list.for_each_part(stretch, [&](const Block& part, const Block& /*later*/) {
      planner.add(gathers ? Block{packed, part.source, part.bytes}
                          : Block{part.destination, packed, part.bytes});
      packed += part.bytes;
    });
    // What lies together on the device goes in one DMA, however many blocks it has.
    const std::optional<Block> only = may_go_direct ? planner.only_block() : std::nullopt;
    const std::optional<std::uint64_t> place =
        only ? std::optional(gathers ? only->source - only->destination
                                     : only->destination - only->source)
             : std::nullopt;
    plan.place = plan.launches.empty() || plan.place == place ? place : std::nullopt;
    plan.launches.emplace_back(std::move(planner).finish());
  }
  if (plan.place) {
    plan.launches.clear();
  }
  return plan;
}

}  // namespace

kernels::blocks::Path path_of_piece(const device::Sides& sides, DeviceSpan piece,
                                    const device::Traits& traits) {
  return {.destination = sides.to_host() ? piece : sides.destination.span,
          .source = sides.to_host() ? sides.source.span : piece,
          .traits = traits};
}

std::unique_ptr<Lookahead<PiecePlan>> start_planning(const device::Sides& sides,
                                                     const device::Traits& traits,
                                                     const BlockList& list) {
  const std::uint64_t bytes = list.summary().bytes;
  const std::uint64_t piece_bytes = piece_size(bytes);
  return std::make_unique<Lookahead<PiecePlan>>(
      divide_up(bytes, piece_bytes),
      [=, &list, path = path_of_piece(sides, {}, traits)](auto number) {
        const std::uint64_t offset = number * piece_bytes;
        return plan_piece(list, {offset, std::min(piece_bytes, bytes - offset)}, sides, path);
      });
}

PiecePlans plan_pieces(const device::Device& device, const device::Sides& sides,
                       const BlockList& list) {
  const auto planning = start_planning(sides, device.traits(), list);
  PiecePlans plans{.pieces = std::vector<PiecePlan>(planning->size())};
  std::vector<BlockLaunch*> launches;
  for (std::uint64_t number = 0; number < plans.pieces.size(); ++number) {
    plans.pieces[number] = planning->take(number);
    for (BlockLaunch& launch : plans.pieces[number].launches) {
      launches.push_back(&launch);
    }
  }
  plans.tables = BlockLaunch::make_resident(device, launches);
  return plans;
}

}  // namespace linerate::move
