#include "move/blocks/staged.hpp"

#include <algorithm>

#include "move/blocks/by_driver.hpp"
#include "move/blocks/packing.hpp"
#include "move/mapping.hpp"
#include "move/worker_pool.hpp"

namespace linerate::move {
namespace {

class ListCargo final : public Outbound, public Inbound {
 public:
  ListCargo(device::Queue& queue, const device::Sides& sides, const BlockList& list,
            const PiecePlans* plans)
      : queue_(queue),
        sides_(sides),
        list_(list),
        plans_(plans),
        traits_(queue.device().traits()),
        piece_bytes_(piece_size(list.summary().bytes)),
        planning_(plans != nullptr ? nullptr : start_planning(sides, traits_, list)),
        scratch_(queue) {}

  void carry_all() {
    const std::uint64_t bytes = list_.summary().bytes;
    for (std::uint64_t done = 0; done < bytes;) {
      const Stretch rest{done, bytes - done};
      const std::uint64_t staged =
          sides_.to_host() ? stage(queue_, static_cast<Inbound&>(*this), rest, piece_bytes_)
                           : stage(queue_, static_cast<Outbound&>(*this), rest, piece_bytes_);
      // Just one piece, since the ring may have room after it.
      done += staged > 0 ? staged : by_driver({done, std::min(piece_bytes_, rest.bytes)});
    }
  }

  void pack(std::byte* staged, Stretch stretch, Fill fill) const override {
    pack_blocks(staged, sides_.source, list_, stretch, fill);
  }

  void unpack(const std::byte* staged, Stretch stretch) const override {
    unpack_blocks(sides_.destination, staged, list_, stretch);
  }

  bool send(const std::byte* staged, Stretch stretch, const SharedEvent& done) override {
    const PiecePlan& piece = plan_of(stretch);
    if (piece.place) {
      queue_.write(device::part_of(sides_.destination, *piece.place, stretch.bytes), staged,
                   done.get());
    } else {
      queue_.write(scratch_.for_piece().subspan(0, stretch.bytes), staged, nullptr);
      launch(piece);
      queue_.record(*done);
    }
    return true;
  }

  bool fetch(std::byte* staged, Stretch stretch, const SharedEvent& done) override {
    const PiecePlan& piece = plan_of(stretch);
    if (piece.place) {
      queue_.read(staged, device::part_of(sides_.source, *piece.place, stretch.bytes), done.get());
    } else {
      launch(piece);
      queue_.read(staged, scratch_.for_piece().subspan(0, stretch.bytes), done.get());
    }
    return true;
  }

 private:
  const PiecePlan& plan_of(Stretch stretch) {
    const std::uint64_t number = stretch.offset / piece_bytes_;
    if (plans_ != nullptr) {
      return plans_->pieces.at(number);
    }
    current_ = planning_->take(number);
    return current_;
  }

  void launch(const PiecePlan& piece) {
    const kernels::blocks::Path path = path_of_piece(sides_, scratch_.for_piece(), traits_);
    for (const BlockLaunch& each : piece.launches) {
      each.run(queue_, path, scratch_);
    }
  }

  std::uint64_t by_driver(Stretch stretch) {
    copy_by_driver(queue_, sides_, list_, stretch, false);
    return stretch.bytes;
  }

  device::Queue& queue_;
  const device::Sides& sides_;
  const BlockList& list_;
  const PiecePlans* plans_;
  device::Traits traits_;
  std::uint64_t piece_bytes_;
  std::unique_ptr<Lookahead<PiecePlan>> planning_;  // Without `plans_`.
  PiecePlan current_;
  Scratch scratch_;
};

// Where a device's buffers map in place, the team can copy each block straight to its place.
bool try_mapped_copy(device::Queue& queue, device::Sides sides, const BlockList& list) {
  const Summary& summary = list.summary();
  const bool reads = sides.to_host();
  const Hull& hull = reads ? summary.source : summary.destination;
  BlockSide& mapped = reads ? sides.source : sides.destination;
  return try_mapped(queue, mapped.span.subspan(hull.begin, hull.bytes()),
                    reads ? device::Access::read : device::Access::update, [&](std::byte* mapping) {
                      // Offset zero lies before the mapping, and the sum wraps round.
                      mapped.span = {.handle = mapping, .offset = -hull.begin};
                      parallel_blocks(summary.bytes, mapped_slice_bytes,
                                      [&](auto offset, auto bytes) {
                                        copy_in_host(sides, list, {offset, bytes});
                                      });
                    });
}

}  // namespace

void copy_staged(device::Queue& queue, const device::Sides& sides, const BlockList& list,
                 const PiecePlans* plans) {
  const bool worth_mapping =
      list.summary().bytes >= smallest_mapped && queue.device().maps_in_place();
  if (!worth_mapping || !try_mapped_copy(queue, sides, list)) {
    ListCargo(queue, sides, list, plans).carry_all();
  }
}

}  // namespace linerate::move
