// Sizes the tiles of the CPU kernel.

#include <algorithm>

#include "kernels/transpose/plan.hpp"

namespace linerate::kernels {

extern const device::KernelSet transpose_on_cpu;

namespace transposing {
namespace {

// Reading wants long rows, and writing wants several lines in a row. This is the best bargain.
// The buffer also has a line before each column.
constexpr long usual_cols = 256;
constexpr long shortest_row_bytes = 512;
constexpr long step_bytes = 256;
static_assert(shortest_row_bytes * (CPU_LINE_BYTES + step_bytes) <= CPU_BUFFER_BYTES);
// Narrow tiles take longer steps, up to what a first-level cache holds.
constexpr long usual_step_bytes = 32 * KiB;
// With few rows there is room to read each for this long, which hardware prefetches better.
constexpr long long_row_bytes = 2 * KiB;
// A tile's columns start and end in partial lines, which must be read. Tall tiles have fewer ends.
constexpr long most_steps = 256;
// Enough for each core that they share the work evenly, unless that makes them tiny.
constexpr long enough_groups = 8;
constexpr long smallest_tile_bytes = usual_step_bytes;
// Columns this short are buffered whole.
constexpr long short_column_bytes = 1 * KiB;
// A smaller result is better left in the caches, for whoever reads it next.
constexpr long smallest_streamed_bytes = 4 * MiB;
// The kernel's paths for thin matrices take a multiple of this along the long side...
constexpr long thin_multiple = 256;
// ...or of this many planes.
constexpr long planes_multiple = 16;

// The output of whole columns is one stretch, and is buffered as such.
Tiling whole_columns(const Job& job, long tile_bytes) {
  const Layout& layout = job.layout;
  const long wanted = std::max(
      std::min(layout.cols * job.element_bytes, long_row_bytes) * layout.rows, usual_step_bytes);
  const long fit =
      std::min({wanted, tile_bytes, long{CPU_BUFFER_BYTES}}) / (layout.rows * job.element_bytes);
  const long multiple = fit >= thin_multiple ? thin_multiple : 1;
  const long planes = std::max(fit / layout.cols, 1L);
  const long bundled = round_up(planes, planes_multiple);
  const bool bundles =
      planes > 1 && bundled * layout.cols * layout.rows * job.element_bytes <= CPU_BUFFER_BYTES;
  return {.rows = narrow(layout.rows),
          .cols = narrow(even_piece(layout.cols, fit / multiple * multiple, multiple)),
          .planes = narrow(bundles ? bundled : planes),
          .step = narrow(layout.rows),
          .buffer_pitch = narrow(layout.rows)};
}

Tiling long_columns(const Job& job, long tile_bytes) {
  const long widest = std::max(usual_cols, shortest_row_bytes / job.element_bytes);
  const long cols = even_piece(job.layout.cols, widest, 1);
  const long step =
      std::max(usual_step_bytes / cols / step_bytes, 1L) * step_bytes / job.element_bytes;
  const long steps = std::clamp(tile_bytes / (cols * step * job.element_bytes), 1L, most_steps);
  // The pitch is an odd number of lines, so columns do not crowd into a few sets of the cache.
  return {.rows = narrow(steps * step),
          .cols = narrow(cols),
          .planes = 1,
          .step = narrow(step),
          .buffer_pitch = narrow(step + CPU_LINE_BYTES / job.element_bytes)};
}

}  // namespace

Plan plan_for_cpu(const Job& job, const device::Traits& traits) {
  const Layout& layout = job.layout;
  const long tile_bytes =
      std::max(job.bytes() / (enough_groups * traits.compute_units), smallest_tile_bytes);
  Tiling tiling = layout.rows * job.element_bytes <= short_column_bytes
                      ? whole_columns(job, tile_bytes)
                      : long_columns(job, tile_bytes);
  const long down = divide_up(layout.rows, long{tiling.rows});
  const long across = divide_up(layout.cols, long{tiling.cols});
  tiling.down = narrow(down);
  tiling.across = narrow(across);
  tiling.streaming = job.bytes() >= smallest_streamed_bytes ? 1 : 0;
  return {.kernel = &transpose_on_cpu,
          .tiling = tiling,
          .groups = divide_up(layout.planes, long{tiling.planes}) * down * across,
          .group_size = 1};
}

}  // namespace transposing
}  // namespace linerate::kernels
