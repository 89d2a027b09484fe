// Chooses among the four GPU kernels by the shape of the job, and sizes their tiles.

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/transpose/plan.hpp"

namespace linerate::kernels {

extern const device::KernelSet transpose_tiles;
extern const device::KernelSet transpose_few_cols;
extern const device::KernelSet transpose_few_rows;
extern const device::KernelSet transpose_planes;

namespace transposing {
namespace {

// The local memory that OpenCL promises.
constexpr long largest_image_bytes = 32 * KiB;
// Larger images leave too little first-level cache for the loads in flight...
constexpr long usual_image_bytes = 16 * KiB;
// ...except that rows which are read a line at a time gain more from being longer.
constexpr long few_rows_image_bytes = 24 * KiB;
// A small job takes smaller images, until each compute unit has enough groups.
constexpr long smallest_image_bytes = 4 * KiB;
constexpr long enough_groups = 4;
// A gap this short between rows shares its memory bursts with them, and is free to read.
constexpr long free_gap_bytes = 64;
// The cache must be this much larger than what is to stay in it, since all else passes through too.
// Rows that straddle lines take more room, and some pitches crowd them into a part of the cache.
constexpr long cache_over_aligned = 3;
constexpr long cache_over_straddling = 8;
// Rows this short make so few streams of output that memory keeps up with all at once.
constexpr long short_row_bytes = 16 * KiB;
// A job that fits in the cache is limited by instructions, and the general kernel needs the fewest.
// It wins once the short side is this long, for elements of 1, 2, 4, 8 and 16 bytes.
constexpr std::array<long, 5> long_enough_in_cache{128, 64, 16, 16, 24};

class Planner {
 public:
  Planner(const Job& job, const device::Traits& traits)
      : job_(job),
        layout_(job.layout),
        cache_bytes_(static_cast<long>(traits.cache_bytes)),
        compute_units_(traits.compute_units) {}

  [[nodiscard]] Plan plan() const {
    if (has_small_planes()) {
      return planes();
    }
    if (2 * job_.bytes() <= cache_bytes_ &&
        std::min(layout_.rows, layout_.cols) >= long_enough_in_cache.at(size_bits_)) {
      return tiles();
    }
    if (has_few_cols() && (layout_.cols < layout_.rows || !has_few_rows())) {
      return few_cols();
    }
    return has_few_rows() ? few_rows() : tiles();
  }

 private:
  // The other kernels give each plane its own groups, and move its sides in whole lines.
  [[nodiscard]] bool has_small_planes() const {
    const bool short_sides = std::max(layout_.rows, layout_.cols) < 4 * line_;
    return layout_.planes > 1 &&
           layout_.rows * layout_.cols + sector_ <=
               elements(short_sides ? largest_image_bytes : usual_image_bytes / 2);
  }

  [[nodiscard]] bool has_few_cols() const {
    return layout_.source_pitch - layout_.cols <= elements(free_gap_bytes) &&
           lines_that_fit(usual_image_bytes, layout_.source_pitch, destination_lead()) > 0;
  }

  // Under two tiles high, the general kernel could be half idle. But it writes whole words between
  // gaps in the destination, which this one does not.
  [[nodiscard]] bool has_few_rows() const {
    const long tile_rows = TILE_ROWS(job_.element_bytes);
    const bool gapless = layout_.destination_pitch == layout_.rows;
    return layout_.rows < (gapless ? 2 * tile_rows : tile_rows / 3) &&
           lines_that_fit(largest_image_bytes, layout_.rows, source_lead()) > 0;
  }

  [[nodiscard]] Plan tiles() const {
    const long rows = TILE_ROWS(job_.element_bytes);
    const long cols = TILE_COLS(job_.element_bytes) - source_lead();
    const long down = divide_up(layout_.rows + destination_lead(), rows);
    const long across = divide_up(layout_.cols, cols);
    return {.kernel = &transpose_tiles,
            .tiling = {.cols = narrow(cols),
                       .down = narrow(down),
                       .across = narrow(across),
                       .band = narrow(band_for(down, cols)),
                       .lead = narrow(destination_lead())},
            .groups = layout_.planes * down * across};
  }

  // Visiting a whole column of tiles before the next writes memory in order, which is the fastest.
  // But what one column prefetches for the next must still be cached then.
  [[nodiscard]] long band_for(long down, long cols) const {
    const long burst = elements(BURST_BYTES);
    const long aligned_to =
        common_step(layout_.source_pitch | job_.source_start | cols, layout_.source_stride, burst);
    const long room =
        cache_bytes_ / (aligned_to >= line_ ? cache_over_aligned : cache_over_straddling);
    const long cached =
        room / ((cols + burst) * job_.element_bytes) / TILE_ROWS(job_.element_bytes);
    if (down <= cached || aligned_to == burst) {  // Tiles of whole bursts prefetch for no other.
      return down;
    }
    return cached == 0 || layout_.cols <= elements(short_row_bytes) ? 1
                                                                    : even_piece(down, cached, 1);
  }

  [[nodiscard]] Plan few_cols() const {
    const long lead = destination_lead();
    const long pitch = layout_.source_pitch;
    const long rows =
        even_piece(layout_.rows + lead, run_for(usual_image_bytes, pitch, lead), line_);
    const long down = divide_up(layout_.rows + lead, rows);
    return with_image({.kernel = &transpose_few_cols,
                       .tiling = {.rows = narrow(rows), .down = narrow(down), .lead = narrow(lead)},
                       .groups = layout_.planes * down},
                      lead + rows, pitch);
  }

  [[nodiscard]] Plan few_rows() const {
    const long lead = source_lead();
    const long longest = run_for(few_rows_image_bytes, layout_.rows, lead) - lead;
    const long run = round_up(even_piece(layout_.cols, longest, 1) + lead, line_);
    const long across = divide_up(layout_.cols, run - lead);
    return with_image(
        {.kernel = &transpose_few_rows,
         .tiling = {.cols = narrow(run - lead), .across = narrow(across), .lead = narrow(lead)},
         .groups = layout_.planes * across},
        lead + run, layout_.rows);
  }

  [[nodiscard]] Plan planes() const {
    const long room = elements(scaled_to_job(usual_image_bytes)) - sector_;
    const long planes = std::max(room / (layout_.rows * layout_.cols), 1L);
    return with_image({.kernel = &transpose_planes,
                       .tiling = {.planes = narrow(planes)},
                       .groups = divide_up(layout_.planes, planes)},
                      planes * layout_.rows, layout_.cols);
  }

  // Adds an image of that many short rows, which may start anywhere in a sector.
  [[nodiscard]] Plan with_image(Plan plan, long rows, long row_length) const {
    plan.local_bytes = narrow(round_up(sector_ + rows * row_length, line_) * job_.element_bytes);
    // With a row length of odd x 2^n, threads share a bank in sets of 2^n, and are an odd number of
    // lines apart. The low n bits of the line's number therefore tell them apart.
    const int twos = std::countr_zero(narrow(row_length));
    const int bank_bits = std::countr_zero(narrow(line_ / pack_));
    plan.tiling.swizzle_shift = std::max(twos, bank_bits);
    plan.tiling.swizzle_mask = narrow(((1L << std::min(twos, bank_bits)) - 1) * pack_);
    return plan;
  }

  // How long each of `runs` runs can be in an image, beside its lead.
  [[nodiscard]] long lines_that_fit(long image_bytes, long runs, long lead) const {
    return ((elements(image_bytes) - sector_) / runs - lead) / line_;
  }
  [[nodiscard]] long run_for(long image_bytes, long runs, long lead) const {
    return std::max(lines_that_fit(scaled_to_job(image_bytes), runs, lead), 1L) * line_;
  }
  [[nodiscard]] long scaled_to_job(long image_bytes) const {
    return std::clamp(job_.bytes() / (enough_groups * compute_units_), smallest_image_bytes,
                      image_bytes);
  }

  // The furthest that any output row starts into a sector.
  [[nodiscard]] long destination_lead() const {
    const long step = common_step(layout_.destination_pitch, layout_.destination_stride, sector_);
    return sector_ - step + job_.destination_start % step;
  }
  // A word, unless all source rows start on one.
  [[nodiscard]] long source_lead() const {
    const long step = common_step(layout_.source_pitch, layout_.source_stride, pack_);
    return step == pack_ && job_.source_start % pack_ == 0 ? 0 : pack_;
  }
  // The largest power of two, up to `unit`, that divides every step from one row to another.
  [[nodiscard]] long common_step(long pitch, long stride, long unit) const {
    const long all = pitch | unit | (layout_.planes > 1 ? stride : 0);
    return all & -all;
  }

  [[nodiscard]] long elements(long bytes) const { return bytes >> size_bits_; }

  const Job& job_;
  const Layout& layout_;
  long cache_bytes_;
  long compute_units_;
  int size_bits_ = std::countr_zero(narrow(job_.element_bytes));
  long pack_ = std::max(elements(sizeof(uint)), 1L);
  long sector_ = elements(SECTOR_BYTES);
  long line_ = elements(LINE_BYTES);
};

}  // namespace

Plan plan_for_gpu(const Job& job, const device::Traits& traits) {
  return Planner(job, traits).plan();
}

}  // namespace transposing
}  // namespace linerate::kernels
