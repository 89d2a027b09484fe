#include "kernels/blocks/plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <limits>
#include <span>
#include <utility>

#include "kernels/aligned_base.hpp"

namespace linerate::kernels::blocks {
namespace {

// A block this long may be cut, and starts at a slot that lines its warps up with the destination's
// lines, which a link to the host then carries whole.
constexpr std::uint64_t shortest_long_block = 512;
constexpr std::uint64_t slots_in_line = LINE_BYTES / WORD_BYTES;

std::uint64_t entry(std::uint64_t number, std::uint64_t tag) { return tag * offset_limit + number; }

// Appends a column in the shortest form that holds it, and gives that form.
uint append_column(std::vector<std::uint64_t>& table, std::span<const std::uint64_t> column) {
  if (COLUMN_LENGTH(INDEXED, column.size()) < column.size()) {
    const std::uint64_t step = column[1] - column[0];
    if (std::ranges::adjacent_find(column, [&](auto a, auto b) { return b - a != step; }) ==
        column.end()) {
      table.insert(table.end(), {column[0], step});
      return EVENLY_SPACED;
    }
    std::uint64_t lowest = column[0];
    std::uint64_t highest = column[0];
    std::uint64_t differing_bits = 0;
    for (const std::uint64_t value : column) {
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
      differing_bits |= value ^ column[0];
    }
    const int shift = std::countr_zero(differing_bits);
    if ((highest - lowest) >> shift <= std::numeric_limits<uint>::max()) {
      table.insert(table.end(), {lowest, std::uint64_t{1} << shift});
      for (std::size_t piece = 0; piece < column.size(); piece += 2) {
        const std::uint64_t next = column[std::min(piece + 1, column.size() - 1)];
        table.push_back((next - lowest) >> shift << 32U | (column[piece] - lowest) >> shift);
      }
      return INDEXED;
    }
  }
  std::ranges::copy(column, std::back_inserter(table));  // Most are too short for `insert`.
  return IN_FULL;
}

// Teams take turns at the edges of a tile's pieces. Many turns keep sectors half written for too
// long, so a piece with long edges counts double, and a short list is spread over the whole GPU.
std::uint64_t load_of(const Block& piece) {
  const bool ragged = (piece.destination | piece.source | piece.bytes) % WORD_BYTES != 0;
  return ragged && piece.bytes > 4UL * EDGE_BYTES_PER_THREAD ? 2 : 1;
}

std::uint64_t load_of_tile(std::uint64_t blocks, const device::Traits& traits) {
  constexpr std::uint64_t least = 32;
  const std::uint64_t tiles_wanted = std::uint64_t{4} * traits.compute_units;
  return std::clamp<std::uint64_t>(std::bit_ceil(blocks / tiles_wanted), least, TILE_THREADS);
}

Plan plan_few(std::span<const Block> blocks, const Path& path) {
  Plan plan;
  FewBlocks& few = plan.few;
  few.destination_phase = from_aligned_base(path.destination).offset % LINE_BYTES;
  std::ranges::fill(few.first_tile, std::numeric_limits<uint>::max());
  for (std::size_t place = 0; const Block& block : blocks) {
    few.destination[place] = block.destination;
    few.source[place] = block.source;
    few.bytes[place] = block.bytes;
    few.first_tile[place++] = static_cast<uint>(plan.tiles);
    const std::uint64_t lead = (few.destination_phase + block.destination) % LINE_BYTES;
    plan.tiles += divide_up(lead + block.bytes, TILE_BYTES);
    plan.bytes += block.bytes;
  }
  return plan;
}

}  // namespace

// Fills tiles in the order of the list, so that what lies together is copied together.
class Tiler {
 public:
  Tiler(const Path& path, std::uint64_t blocks, std::uint64_t bytes)
      : destination_phase_(from_aligned_base(path.destination).offset),
        source_phase_(from_aligned_base(path.source).offset),
        most_load_(load_of_tile(blocks, path.traits)) {
    // Pages that stay untouched cost nothing, where growing would copy.
    const std::uint64_t tiles = 1 + 2 * blocks / most_load_ + 4 * bytes / TILE_BYTES / 3;
    index_.reserve(tiles);
    plan_.table.reserve(2 * blocks + 3 * tiles);
  }

  void add(Block block) {
    plan_.bytes += block.bytes;
    while (block.bytes >= shortest_long_block) {
      if (room() < shortest_long_block + LINE_BYTES) {
        close_tile();
      }
      const std::uint64_t to = destination_phase_ + block.destination;
      const std::uint64_t first_word = to + HEAD_BYTES(to, source_phase_ + block.source);
      slot_ += (first_word / WORD_BYTES - slot_) % slots_in_line;
      const std::uint64_t taken =
          block.bytes <= room() ? block.bytes : room() - (to + room()) % LINE_BYTES;
      add_piece({block.destination, block.source, taken});
      block = {block.destination + taken, block.source + taken, block.bytes - taken};
    }
    if (block.bytes > 0) {
      if (block.bytes > room()) {
        close_tile();
      }
      add_piece(block);
    }
  }

  Plan finish() && {
    close_tile();
    plan_.tiles = index_.size();
    plan_.index_at = plan_.table.size();
    plan_.table.insert(plan_.table.end(), index_.begin(), index_.end());
    return std::move(plan_);
  }

 private:
  [[nodiscard]] std::uint64_t room() const { return TILE_BYTES - slot_ * WORD_BYTES; }

  void add_piece(const Block& piece) {
    destinations_[count_] = entry(piece.destination, slot_);
    sources_[count_++] = entry(piece.source, piece.bytes);
    slot_ += piece.bytes / WORD_BYTES;
    longest_ = std::max(longest_, piece.bytes);
    load_ += load_of(piece);
    if (load_ >= most_load_) {
      close_tile();
    }
  }

  void close_tile() {
    if (count_ > 0) {
      const std::uint64_t team =
          divide_up(std::min<std::uint64_t>(longest_, MOST_EDGE_BYTES), EDGE_BYTES_PER_THREAD);
      const std::uint64_t start = plan_.table.size();
      const uint destination_form = append_column(plan_.table, {destinations_.data(), count_});
      const uint source_form = append_column(plan_.table, {sources_.data(), count_});
      index_.push_back(
          entry(start, TILE_TAG(count_, std::bit_width(team - 1), destination_form, source_form)));
    }
    count_ = slot_ = longest_ = load_ = 0;
  }

  Plan plan_;
  std::vector<std::uint64_t> index_;
  std::uint64_t destination_phase_;
  std::uint64_t source_phase_;
  std::uint64_t most_load_;
  // Of the open tile.
  std::array<std::uint64_t, TILE_THREADS> destinations_{};
  std::array<std::uint64_t, TILE_THREADS> sources_{};
  std::uint64_t count_ = 0;
  std::uint64_t slot_ = 0;
  std::uint64_t longest_ = 0;
  std::uint64_t load_ = 0;
};

Planner::Planner(const Path& path, std::uint64_t blocks, std::uint64_t bytes)
    : path_(path), expected_blocks_(blocks), expected_bytes_(bytes) {}

Planner::~Planner() = default;

void Planner::tile_waiting() {
  if (!tiler_) {
    tiler_ = std::make_unique<Tiler>(path_, expected_blocks_, expected_bytes_);
  }
  for (const Block& block : std::span(blocks_).first(std::exchange(waiting_, 0))) {
    tiler_->add(block);
  }
}

Plan Planner::finish() && {
  if (!tiler_ && is_few(waiting_, path_.traits)) {
    return plan_few(std::span(blocks_).first(waiting_), path_);
  }
  tile_waiting();
  return std::move(*tiler_).finish();
}

}  // namespace linerate::kernels::blocks
