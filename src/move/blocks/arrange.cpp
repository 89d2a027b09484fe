#include "move/blocks/arrange.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <tuple>
#include <utility>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "kernels/blocks/plan.hpp"
#include "move/worker_pool.hpp"

namespace linerate::move {
namespace {

constexpr std::uint64_t blocks_per_slice = 16384;

constexpr auto by_destination = [](const Block& one, const Block& other) {
  return one.destination < other.destination;
};
constexpr auto by_source = [](const Block& one, const Block& other) {
  return std::tie(one.source, one.destination) < std::tie(other.source, other.destination);
};

template <class Order>
void sort_on_team(std::span<Block> blocks, Order order) {
  if (std::ranges::is_sorted(blocks, order)) {
    return;
  }
  std::uint64_t run = blocks_per_slice;
  parallel_blocks(blocks.size(), run, [&](std::uint64_t first, std::uint64_t count) {
    std::ranges::sort(blocks.subspan(first, count), order);
  });
  for (; run < blocks.size(); run *= 2) {
    parallel_blocks(blocks.size(), 2 * run, [&](std::uint64_t first, std::uint64_t count) {
      const std::span<Block> pair = blocks.subspan(first, count);
      std::ranges::inplace_merge(pair, pair.first(std::min(run, count)).end(), order);
    });
  }
}

// Names blocks by their place in the caller's list, which the sorted one has lost.
class Accuser {
 public:
  Accuser(std::span<const Block> blocks, const device::Sides& sides)
      : blocks_(blocks), sides_(&sides) {}

  [[noreturn]] void of_destinations(const Block& one, const Block& other) const {
    const std::size_t first = number_of(one, blocks_.size());
    const std::size_t second = number_of(other, first);
    throw InvalidArgument(fmt::format("the destinations of {} and {} overlap",
                                      name(std::min(first, second)),
                                      name(std::max(first, second))));
  }

  [[noreturn]] void of_source(const Block& writer, std::size_t reader) const {
    throw InvalidArgument(fmt::format("the destination of {} overlaps the source of {}",
                                      name(number_of(writer, blocks_.size())), name(reader)));
  }

 private:
  [[nodiscard]] std::size_t number_of(const Block& wanted, std::size_t except) const {
    const auto fields = [](const Block& of) {
      return std::tie(of.destination, of.source, of.bytes);
    };
    std::size_t number = 0;
    while (number == except || fields(blocks_[number]) != fields(wanted)) {
      ++number;
    }
    return number;
  }

  [[nodiscard]] std::string name(std::size_t number) const {
    return describe(*sides_, blocks_[number], number);
  }

  std::span<const Block> blocks_;
  const device::Sides* sides_;
};

// Signed, since a source may start before the destination's side does.
std::int64_t as_destination(std::uint64_t source_offset, const Placement& placement) {
  return static_cast<std::int64_t>(source_offset + placement.source_to_destination.value_or(0));
}

// The block of `sorted` that writes where `reader` reads, or null.
const Block* writer_over(const Block& reader, std::span<const Block> sorted,
                         const Placement& placement) {
  const std::int64_t begin = as_destination(reader.source, placement);
  const auto found = std::ranges::partition_point(sorted, [&](const Block& block) {
    return std::cmp_less_equal(block.destination + block.bytes, begin);
  });
  const bool overlaps =
      reader.bytes > 0 && found != sorted.end() &&
      std::cmp_less(found->destination, as_destination(reader.source + reader.bytes, placement));
  return overlaps ? &*found : nullptr;
}

void check_overlaps(const BlockList& list, std::span<const Block> sorted,
                    const device::Sides& sides, const Placement& placement) {
  const std::span<const Block> blocks = list.blocks();
  const Accuser accuse(blocks, sides);
  const auto clash = std::ranges::adjacent_find(sorted, [](const Block& one, const Block& next) {
    return one.destination + one.bytes > next.destination;
  });
  if (clash != sorted.end()) {
    accuse.of_destinations(*clash, *std::next(clash));
  }
  if (!hulls_meet(list.summary(), placement)) {
    return;
  }
  const auto is_overwritten = [&](const Block& reader) {
    return writer_over(reader, sorted, placement) != nullptr;
  };
  std::atomic<bool> any = false;
  parallel_blocks(blocks.size(), blocks_per_slice, [&](std::uint64_t first, std::uint64_t count) {
    if (std::ranges::any_of(blocks.subspan(first, count), is_overwritten)) {
      any = true;
    }
  });
  for (std::size_t number = 0; any && number < blocks.size(); ++number) {
    if (const Block* writer = writer_over(blocks[number], sorted, placement)) {
      accuse.of_source(*writer, number);
    }
  }
}

// The host is the slower side, and a device reads at random faster than it writes. So a list
// follows its side in the host, and otherwise its destination, unless only the source lies dense.
bool follows_source(const Summary& summary, std::span<const Block> sorted,
                    const device::Sides& sides, const Placement& placement) {
  if (sides.from_host() || sides.to_host()) {
    // But staged pieces that each lie in one place on the device need no kernel, which gains a
    // tenth.
    const Hull& on_device = sides.to_host() ? summary.source : summary.destination;
    const bool follows_device = !placement.kernels_reach && on_device.bytes() == summary.bytes &&
                                summary.bytes / summary.count >= KiB;
    return follows_device ? sides.to_host() : sides.from_host();
  }
  constexpr std::uint64_t near = 256;
  std::uint64_t jumps = 0;
  for (std::size_t next = 1; next < sorted.size(); ++next) {
    const Block& before = sorted[next - 1];
    jumps += sorted[next].destination > before.destination + before.bytes + near ? 1 : 0;
  }
  return 2 * jumps > sorted.size() && 2 * summary.bytes > summary.source.bytes();
}

}  // namespace

bool hulls_meet(const Summary& summary, const Placement& placement) {
  return placement.source_to_destination &&
         std::cmp_less(as_destination(summary.source.begin, placement), summary.destination.end) &&
         std::cmp_less(summary.destination.begin, as_destination(summary.source.end, placement));
}

std::vector<Block> arrange(const BlockList& list, const device::Sides& sides,
                           const Placement& placement) {
  std::vector<Block> sorted;
  sorted.reserve(list.summary().count);
  std::ranges::copy_if(list.blocks(), std::back_inserter(sorted),
                       [](const Block& block) { return block.bytes > 0; });
  sort_on_team(sorted, by_destination);
  check_overlaps(list, sorted, sides, placement);
  if (follows_source(list.summary(), sorted, sides, placement)) {
    sort_on_team(sorted, by_source);
  }
  std::size_t last = 0;
  for (std::size_t next = 1; next < sorted.size(); ++next) {
    if (!kernels::blocks::try_merge(sorted[last], sorted[next])) {
      sorted[++last] = sorted[next];
    }
  }
  sorted.resize(last + 1);
  return sorted;
}

}  // namespace linerate::move
