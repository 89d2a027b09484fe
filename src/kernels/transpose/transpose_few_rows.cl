// Few rows, as when planes are merged into pixels: the mirror of transpose_few_cols.cl. A tile is
// a part of every row. It is read in lines, scattered into an image of the output, and written as
// one stretch.

// Column 0 starts at `start` in the image. What aligned words bring along from either side of the
// tile lands in margins around it.
FUNCTION void scatter_rows(LOCAL element* image, uint start, GLOBAL const element* source,
                           long corner, int cols, Range allowed, Layout layout, Tiling tiling,
                           bool may_overhang) {
  // Under way in each thread before it awaits the first. Each also holds a register for its place.
  enum { LOADS = sizeof(word) < 16 ? 8 : 4 };
  const uint rows = layout.rows;
  const uint lines = (cols + tiling.lead + LINE - 1) / LINE;  // In each row.
  const uint per_row = reciprocal_of(lines);
#pragma unroll 1
  for (uint mine = LOCAL_ID / LINE_THREADS; mine < lines * rows; mine += LOADS * LINES_AT_ONCE) {
    word held[LOADS];
    uint places[LOADS];
#pragma unroll
    for (uint load = 0; load < LOADS; ++load) {
      const uint line = mine + load * LINES_AT_ONCE;
      const uint row = divide(line, per_row);
      const long run = corner + row * layout.source_pitch;
      const int col =
          (line - row * lines) * LINE + LOCAL_ID % LINE_THREADS * PACK - (uint)run % PACK;
      const bool wanted = row < rows && col < cols;
      held[load] = wanted ? load_word(source, run + col, allowed, may_overhang) : ZERO(word);
      places[load] = start + col * rows + row;
    }
#pragma unroll
    for (uint load = 0; load < LOADS; ++load) {
      if (mine + load * LINES_AT_ONCE < lines * rows) {
#pragma unroll
        for (uint part = 0; part < PACK; ++part) {
          image[swizzle(places[load] + part * rows, tiling)] = part_of(held[load], part);
        }
      }
    }
  }
}

KERNEL void GROUP_OF(GROUP_THREADS)
    transpose_few_rows(GLOBAL element* destination, ulong destination_offset,
                       GLOBAL const element* source, ulong source_offset, Layout layout,
                       Tiling tiling AND_LOCAL_MEMORY) {
  LOCAL element* image = (LOCAL element*)local_memory;
  const uint plane = GROUP_ID / tiling.across;
  const long left = (long)(GROUP_ID % tiling.across) * tiling.cols;
  const uint cols = min(layout.cols - left, (long)tiling.cols);
  const uint rows = layout.rows;
  const Range allowed = range(source_offset / ELEMENT_BYTES, layout.source_extent);
  const long corner = allowed.begin + plane * layout.source_stride + left;
  const long run = destination_offset / ELEMENT_BYTES + plane * layout.destination_stride +
                   left * layout.destination_pitch;
  // Past the margin, and aligned like the destination.
  const uint start = tiling.lead * rows + ((uint)run - tiling.lead * rows) % SECTOR;
  AWAIT_PREVIOUS_KERNEL();
  if (overhangs(range(corner, (rows - 1) * layout.source_pitch + cols), allowed)) {
    scatter_rows(image, start, source, corner, cols, allowed, layout, tiling, true);
  } else {
    scatter_rows(image, start, source, corner, cols, allowed, layout, tiling, false);
  }
  BARRIER();

  if (layout.destination_pitch == rows) {
    const uint end = start + cols * rows;
    GLOBAL element* to = destination + (run - start);
#pragma unroll 4
    for (uint at = start - start % SECTOR + LOCAL_ID * PACK; at < end; at += GROUP_THREADS * PACK) {
      store_word(to + at, *(LOCAL const word*)(image + swizzle(at, tiling)), at, start, end);
    }
  } else {
    const uint per_col = reciprocal_of(rows);
    const long gap = layout.destination_pitch - rows;
#pragma unroll 4
    for (uint at = LOCAL_ID; at < cols * rows; at += GROUP_THREADS) {
      destination[run + at + divide(at, per_col) * gap] = image[swizzle(start + at, tiling)];
    }
  }
}
