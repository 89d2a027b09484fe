// The general case: a tile goes into local memory row by row, and comes out column by column.
//
// A write that covers part of a sector makes the GPU read that sector first, which costs a sixth
// of the speed on a matrix with an odd number of rows. So each column's run is moved up, by less
// than a sector, until it starts on one, and the tile holds that many rows of the tile above.
//
// Rows keep the alignment that they have in global memory. Small elements are picked out one by one
// from local memory, which has the bandwidth to spare.

enum {
  ROWS = TILE_ROWS(ELEMENT_BYTES),
  COLS = TILE_COLS(ELEMENT_BYTES),
  ROW_WORDS = COLS / PACK,
  ROWS_AT_ONCE = GROUP_THREADS / ROW_WORDS,
  LOADS = (SECTOR + ROWS + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE,
  HELD_ROWS = LOADS * ROWS_AT_ONCE,
  RUN_THREADS = 32,
  COLS_AT_ONCE = GROUP_THREADS / RUN_THREADS,
  // Columns this far apart are aligned alike, so a thread works out its addresses once for all.
  PERIOD = COLS_AT_ONCE > SECTOR ? COLS_AT_ONCE : SECTOR,
};

// In words. Neighbouring threads read rows PACK apart, which the padding puts in neighbouring
// banks.
FUNCTION uint start_of(uint row) { return row * ROW_WORDS + row / PACK; }

// Loads the rows from `first` to `last`, where row 0 would start at `corner`.
FUNCTION void load_tile(LOCAL word* tile, GLOBAL const element* source, long corner, long pitch,
                        uint first, uint last, uint cols, Range allowed, bool may_overhang) {
  const uint x = LOCAL_ID % ROW_WORDS;
  const uint y = LOCAL_ID / ROW_WORDS;
  const long row = corner + y * pitch;
  const uint rows = x * PACK < (uint)row % PACK + cols ? last - first : 0;
  long at = (row & -PACK) + x * PACK;
  word held[LOADS];  // All loads are under way before the first is awaited.
#pragma unroll
  for (uint load = 0; load < LOADS; ++load, at += ROWS_AT_ONCE * pitch) {
    const bool wanted = y + load * ROWS_AT_ONCE - first < rows;
    held[load] = wanted ? load_word(source, at, allowed, may_overhang) : ZERO(word);
  }
#pragma unroll
  for (uint load = 0; load < LOADS; ++load) {
    tile[start_of(load * ROWS_AT_ONCE) + start_of(y) + x] = held[load];
  }
}

KERNEL void GROUP_OF(GROUP_THREADS)
    transpose_tiles(GLOBAL element* destination, ulong destination_offset,
                    GLOBAL const element* source, ulong source_offset, Layout layout,
                    Tiling tiling) {
  LOCAL_ARRAY word tile[HELD_ROWS * ROW_WORDS + HELD_ROWS / PACK];

  // Neighbouring groups write neighbouring memory.
  const uint plane = GROUP_ID / (tiling.down * tiling.across);
  const uint in_plane = GROUP_ID % (tiling.down * tiling.across);
  const uint above_band = in_plane / (tiling.band * tiling.across) * tiling.band;
  const uint in_band = in_plane - above_band * tiling.across;
  const uint band = min(tiling.band, tiling.down - above_band);
  const long top = (long)(above_band + in_band % band) * ROWS - SECTOR;
  const long left = (long)(in_band / band) * tiling.cols;

  const uint first = top < 0 ? SECTOR : SECTOR - tiling.lead;
  const uint last = min(layout.rows - top, (long)(SECTOR + ROWS));
  const uint cols = min(layout.cols - left, (long)tiling.cols);
  const long pitch = layout.source_pitch;
  const Range allowed = range(source_offset / ELEMENT_BYTES, layout.source_extent);
  const long corner = allowed.begin + plane * layout.source_stride + top * pitch + left;
  AWAIT_PREVIOUS_KERNEL();
  if (overhangs(range(corner + first * pitch, (last - first - 1) * pitch + cols), allowed)) {
    load_tile(tile, source, corner, pitch, first, last, cols, allowed, true);
  } else {
    load_tile(tile, source, corner, pitch, first, last, cols, allowed, false);
  }
  BARRIER();

  const long runs = destination_offset / ELEMENT_BYTES + plane * layout.destination_stride +
                    left * layout.destination_pitch + top;
#pragma unroll 1
  for (uint col = LOCAL_ID / RUN_THREADS; col < PERIOD; col += COLS_AT_ONCE) {
    const long run = runs + col * layout.destination_pitch;
    const uint row = SECTOR - (uint)run % SECTOR + LOCAL_ID % RUN_THREADS * PACK;
    LOCAL const element* parts[PACK];
#pragma unroll
    for (uint part = 0; part < PACK; ++part) {
      const uint misalignment = ((uint)corner + (row + part) * (uint)pitch) % PACK;
      parts[part] = (LOCAL const element*)(tile + start_of(row + part)) + misalignment + col;
    }
    GLOBAL element* to = destination + (run + row);
#pragma unroll
    for (uint across = 0; across < COLS; across += PERIOD) {
#pragma unroll
      for (uint down = 0; down < ROWS; down += RUN_THREADS * PACK) {
        if (col + across < cols) {
          word whole = ZERO(word);
#pragma unroll
          for (uint part = 0; part < PACK; ++part) {
            whole = with_part(whole, part, parts[part][start_of(down) * PACK + across]);
          }
          store_word(to + down, whole, row + down, first, last);
        }
      }
      to += PERIOD * layout.destination_pitch;
    }
  }
}
