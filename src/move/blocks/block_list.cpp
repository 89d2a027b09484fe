#include "move/blocks/block_list.hpp"

#include <mutex>

#include "kernels/blocks/plan.hpp"
#include "move/worker_pool.hpp"

namespace linerate::move {
namespace {

// Some 50 us of work, which is what a worker takes to wake.
constexpr std::size_t marks_per_slice = 128;

void widen(Hull& hull, const Hull& other) {
  hull = {std::min(hull.begin, other.begin), std::max(hull.end, other.end)};
}

void add(Summary& sum, const Summary& part) {
  sum.count += part.count;
  sum.bytes = std::min(sum.bytes + part.bytes, largest_size);
  widen(sum.destination, part.destination);
  widen(sum.source, part.source);
  sum.overflows = sum.overflows || part.overflows;
}

// For so few blocks that their bytes cannot overflow while each is within the limit.
Summary summarise(std::span<const Block> blocks) {
  Summary summary;
  std::uint64_t bits = 0;
  for (const Block& block : blocks) {
    if (block.bytes > 0) {
      ++summary.count;
      summary.bytes += block.bytes;
      widen(summary.destination, {block.destination, block.destination + block.bytes});
      widen(summary.source, {block.source, block.source + block.bytes});
      bits |= block.destination | block.source | block.bytes;
    }
  }
  summary.overflows = bits >= kernels::blocks::offset_limit;
  return summary;
}

}  // namespace

BlockList::BlockList(std::span<const Block> blocks) : blocks_(blocks) {
  if (blocks.size() <= mark_spacing) {
    summary_ = summarise(blocks);
    return;
  }
  marks_.resize(divide_up(blocks.size(), mark_spacing));
  std::mutex mutex;
  parallel_blocks(marks_.size(), marks_per_slice, [&](std::size_t first, std::size_t marks) {
    Summary slice;
    for (std::size_t mark = first; mark < first + marks; ++mark) {
      const std::span<const Block> rest = blocks.subspan(mark * mark_spacing);
      const Summary part = summarise(rest.first(std::min(mark_spacing, rest.size())));
      marks_[mark] = part.bytes;
      add(slice, part);
    }
    const std::scoped_lock lock(mutex);
    add(summary_, slice);
  });
  marks_.pop_back();
  for (std::size_t mark = 1; mark < marks_.size(); ++mark) {
    marks_[mark] += marks_[mark - 1];
  }
}

Stretch BlockList::stretch_from(std::uint64_t offset, std::uint64_t most_bytes,
                                std::uint64_t most_blocks) const {
  const std::size_t last = mark_before(offset) + most_blocks / mark_spacing;
  const std::uint64_t end = last < marks_.size() ? marks_[last] : summary_.bytes;
  return {offset, std::min(end - offset, most_bytes)};
}

std::uint64_t BlockList::blocks_in(Stretch stretch) const {
  const std::size_t marks =
      mark_before(stretch.offset + stretch.bytes) - mark_before(stretch.offset);
  return std::min({(marks + 1) * mark_spacing, summary_.count, stretch.bytes});
}

}  // namespace linerate::move
