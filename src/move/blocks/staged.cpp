#include "move/blocks/staged.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "move/host_copy.hpp"
#include "move/lookahead.hpp"
#include "move/mapping.hpp"
#include "move/worker_pool.hpp"

namespace linerate::move {
namespace {

using device::pointer_in;

// Hardware cannot guess the jump to a block, but follows it once it has begun.
void prefetch(const std::byte* block, std::uint64_t bytes) {
  constexpr std::uint64_t line = 64;
  constexpr int into_second_level = 2;
  for (std::uint64_t at = 0; at < std::min(bytes, 4 * KiB); at += line) {
    __builtin_prefetch(block + at, 0, into_second_level);
  }
}

// Streaming ends with a fence, which costs more than a short block does.
constexpr std::uint64_t shortest_streamed = 1 * KiB;

void copy_part(std::byte* to, const std::byte* from, std::uint64_t bytes) {
  if (bytes >= shortest_streamed) {
    stream_copy(to, from, bytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

// Between the device's side of the list and a piece in scratch memory.
kernels::blocks::Path path_of_piece(const device::Sides& sides, DeviceSpan piece,
                                    const device::Traits& traits) {
  return {.destination = sides.to_host() ? piece : sides.destination.span,
          .source = sides.to_host() ? sides.source.span : piece,
          .traits = traits};
}

PiecePlan plan_piece(const BlockList& list, Stretch piece, bool gathers,
                     const kernels::blocks::Path& path) {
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
    const std::optional<Block> only = planner.only_block();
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

// Plans the pieces of a list, on the whole team.
std::unique_ptr<Lookahead<PiecePlan>> start_planning(const device::Sides& sides,
                                                     const device::Traits& traits,
                                                     const BlockList& list) {
  const std::uint64_t bytes = list.summary().bytes;
  const std::uint64_t piece_bytes = piece_size(bytes);
  return std::make_unique<Lookahead<PiecePlan>>(
      divide_up(bytes, piece_bytes),
      [=, &list, gathers = sides.to_host(), path = path_of_piece(sides, {}, traits)](auto number) {
        const std::uint64_t offset = number * piece_bytes;
        return plan_piece(list, {offset, std::min(piece_bytes, bytes - offset)}, gathers, path);
      });
}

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
    for (const std::uint64_t bytes = list_.summary().bytes; done_ < bytes;) {
      const std::uint64_t staged =
          sides_.to_host()
              ? stage(queue_, static_cast<Inbound&>(*this), bytes - done_, piece_bytes_)
              : stage(queue_, static_cast<Outbound&>(*this), bytes - done_, piece_bytes_);
      // Just one piece, since the ring may have room after it.
      done_ += staged > 0 ? staged : by_driver(std::min(piece_bytes_, bytes - done_));
    }
  }

  // Short blocks are bundled in the core's cache first, since a slot is filled in whole lines.
  void pack(std::byte* staged, Stretch stretch, Fill fill) const override {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): clearing it would cost as much
    std::array<std::byte, 32 * KiB> bundle;
    std::uint64_t bundled = 0;
    const auto put = [&](const std::byte* from, std::uint64_t bytes) {
      fill(staged, from, bytes);
      staged += bytes;
    };
    list_.for_each_part(in_list(stretch), [&](const Block& part, const Block& later) {
      const std::byte* from = pointer_in(sides_.source, part.source);
      prefetch(pointer_in(sides_.source, later.source), later.bytes);
      if (bundled + part.bytes > bundle.size()) {
        put(bundle.data(), std::exchange(bundled, 0));
      }
      if (part.bytes > bundle.size()) {
        put(from, part.bytes);
      } else {
        std::memcpy(&bundle[bundled], from, part.bytes);
        bundled += part.bytes;
      }
    });
    put(bundle.data(), bundled);
  }

  void unpack(const std::byte* staged, Stretch stretch) const override {
    const std::byte* end = staged + stretch.bytes;
    list_.for_each_part(in_list(stretch), [&](const Block& part, const Block& later) {
      if (later.bytes < shortest_streamed) {
        prefetch(pointer_in(sides_.destination, later.destination), later.bytes);
      } else {
        prefetch(staged + part.bytes, static_cast<std::uint64_t>(end - staged) - part.bytes);
      }
      copy_part(pointer_in(sides_.destination, part.destination), staged, part.bytes);
      staged += part.bytes;
    });
  }

  void send(const std::byte* staged, Stretch stretch, device::Event& done) override {
    const PiecePlan& piece = plan_of(stretch);
    if (piece.place) {
      queue_.write(device::part_of(sides_.destination, *piece.place, stretch.bytes), staged, &done);
      return;
    }
    queue_.write(scratch_.for_piece().subspan(0, stretch.bytes), staged, nullptr);
    launch(piece);
    queue_.record(done);
  }

  void fetch(std::byte* staged, Stretch stretch, device::Event& done) override {
    const PiecePlan& piece = plan_of(stretch);
    if (piece.place) {
      queue_.read(staged, device::part_of(sides_.source, *piece.place, stretch.bytes), &done);
      return;
    }
    launch(piece);
    queue_.read(staged, scratch_.for_piece().subspan(0, stretch.bytes), &done);
  }

 private:
  [[nodiscard]] Stretch in_list(Stretch stretch) const {
    return {done_ + stretch.offset, stretch.bytes};
  }

  const PiecePlan& plan_of(Stretch stretch) {
    const std::uint64_t number = in_list(stretch).offset / piece_bytes_;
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

  std::uint64_t by_driver(std::uint64_t bytes) {
    list_.for_each_part({done_, bytes}, [&](const Block& part, const Block& /*later*/) {
      if (sides_.to_host()) {
        queue_.read_and_wait(pointer_in(sides_.destination, part.destination),
                             device::part_of(sides_.source, part.source, part.bytes));
      } else {
        queue_.write_and_wait(device::part_of(sides_.destination, part.destination, part.bytes),
                              pointer_in(sides_.source, part.source));
      }
    });
    return bytes;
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
  std::uint64_t done_ = 0;
};

// Where a device's buffers map in place, the team can copy each block straight to its place.
bool try_mapped_copy(device::Queue& queue, device::Sides sides, const BlockList& list) {
  const Summary& summary = list.summary();
  const bool reads = sides.to_host();
  const Hull& hull = reads ? summary.source : summary.destination;
  BlockSide& mapped = reads ? sides.source : sides.destination;
  return try_mapped(
      queue, mapped.span.subspan(hull.begin, hull.bytes()),
      reads ? device::Access::read : device::Access::update, [&](std::byte* mapping) {
        mapped.span = {.handle = mapping, .offset = -hull.begin};
        parallel_blocks(summary.bytes, mapped_slice_bytes, [&](auto offset, auto bytes) {
          list.for_each_part({offset, bytes}, [&](const Block& part, const Block& later) {
            prefetch(pointer_in(sides.source, later.source), later.bytes);
            copy_part(pointer_in(sides.destination, part.destination),
                      pointer_in(sides.source, part.source), part.bytes);
          });
        });
      });
}

}  // namespace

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

void copy_staged(device::Queue& queue, const device::Sides& sides, const BlockList& list,
                 const PiecePlans* plans) {
  const bool worth_mapping =
      list.summary().bytes >= smallest_mapped && queue.device().maps_in_place();
  if (!worth_mapping || !try_mapped_copy(queue, sides, list)) {
    ListCargo(queue, sides, list, plans).carry_all();
  }
}

}  // namespace linerate::move
