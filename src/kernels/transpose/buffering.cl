// Transposes matrices of any shape from global into private memory, out of square blocks.
//
// A side shorter than a block would leave most of each vector unused. Such matrices take two passes
// of whole blocks instead: the first lines up elements that are far apart, and the second puts them
// in order. Where blocks do not divide a length, the last one overlaps its neighbour.

enum { BLOCK = SIDE * SIDE };

// Both sides are a block or more.
FUNCTION void transpose_wide(element* to, long to_pitch, GLOBAL const element* from,
                             long from_pitch, long rows, long cols, long next_tile) {
  for (long top = 0; top < rows; top += SIDE) {
    const long row = min(top, rows - SIDE);
    const long next_band = top + SIDE < rows ? (row + SIDE) * from_pitch : next_tile;
    for (long left = 0; left < cols; left += SIDE) {
      // Hardware does not guess the jump to the next rows. Four blocks span a line, and each
      // fetches a quarter of the lines below them.
#pragma unroll
      for (int line = 0; line < (SIDE + 3) / 4; ++line) {
        PREFETCH(from + next_band + (left / SIDE % 4 * SIDE / 4 + line) * from_pitch +
                 (left & -LINE));
      }
      const long col = min(left, cols - SIDE);
      transpose_block(to + col * to_pitch + row, to_pitch, from + row * from_pitch + col,
                      from_pitch);
    }
  }
}

// SIDE short rows make one row that is whole blocks long, and SIDE of those are transposed. Each
// vector then has one column of rows that are SIDE apart.
FUNCTION void transpose_narrow(element* to, long to_pitch, GLOBAL const element* from,
                               long from_pitch, long rows, long cols) {
  element between[SIDE * BLOCK];
  for (long top = 0; top < rows; top += BLOCK) {
    const long row = min(top, rows - BLOCK);
    for (long block = 0; block < from_pitch; ++block) {
      transpose_block(between + block * BLOCK, SIDE, from + row * from_pitch + block * SIDE,
                      SIDE * from_pitch);
    }
    for (long col = 0; col < cols; ++col) {
      transpose_private_block(to + col * to_pitch + row, SIDE, between + col * SIDE,
                              SIDE * from_pitch);
    }
  }
}

// The same in reverse, to a destination without gaps.
FUNCTION void transpose_flat(element* to, GLOBAL const element* from, long from_pitch, long rows,
                             long cols) {
  element between[SIDE * BLOCK];
  for (long left = 0; left < cols; left += BLOCK) {
    const long col = min(left, cols - BLOCK);
    for (long row = 0; row < rows; ++row) {
      transpose_block(between + row * SIDE, SIDE * rows, from + row * from_pitch + col, SIDE);
    }
    for (long block = 0; block < rows; ++block) {
      transpose_private_block(to + col * rows + block * SIDE, SIDE * rows, between + block * BLOCK,
                              SIDE);
    }
  }
}

// The call after this one reads from `next_tile` on.
FUNCTION void transpose_matrix(element* to, long to_pitch, GLOBAL const element* from,
                               long from_pitch, long rows, long cols, long next_tile) {
  const long followed_by_gap = rows - (from_pitch > cols ? 1 : 0);  // The last row may not be.
  long done = 0;
  if (rows >= SIDE && cols >= SIDE) {
    transpose_wide(to, to_pitch, from, from_pitch, rows, cols, next_tile);
    done = rows;
  } else if (from_pitch < SIDE && followed_by_gap >= BLOCK) {
    transpose_narrow(to, to_pitch, from, from_pitch, followed_by_gap, cols);
    done = followed_by_gap;
  } else if (rows < SIDE && to_pitch == rows && cols >= BLOCK) {
    transpose_flat(to, from, from_pitch, rows, cols);
    done = rows;
  }
  for (long row = done; row < rows; ++row) {
    for (long col = 0; col < cols; ++col) {
      to[col * to_pitch + row] = ((GLOBAL const AnyElement*)(from + row * from_pitch + col))->value;
    }
  }
}

// For planes that are too small for any of those. SIDE bundles of them are transposed as the rows
// of one matrix, so that each vector holds the same element of each, and can move as one.
// Returns how many planes it has done: all, or none if they do not suit it.
FUNCTION long transpose_small_planes(element* to, GLOBAL const element* from, long planes,
                                     Layout layout) {
  const long area = layout.rows * layout.cols;
  const long bundle = (SIDE + area - 1) / area;  // Planes that fill a vector.
  const long stride = layout.source_stride;
  const long extent = (bundle - 1) * stride + (layout.rows - 1) * layout.source_pitch + layout.cols;
  if (min(layout.rows, layout.cols) >= SIDE || planes < SIDE * bundle || extent > SIDE * BLOCK) {
    return 0;
  }
  ushort origin[SIDE * BLOCK];
  for (long plane = 0, at = 0; plane < bundle; ++plane) {
    for (long col = 0; col < layout.cols; ++col) {
      for (long row = 0; row < layout.rows; ++row) {
        origin[at++] = plane * stride + row * layout.source_pitch + col;
      }
    }
  }
  vector between[SIDE * BLOCK];
  for (long next = 0; next < planes; next += SIDE * bundle) {
    const long plane = min(next, planes - SIDE * bundle);
    for (long left = 0; left < extent; left += SIDE) {
      const long at = min(left, extent - SIDE);
      transpose_block((element*)(between + at), SIDE, from + plane * stride + at, bundle * stride);
    }
    for (long left = 0; left < bundle * area; left += SIDE) {
      const long at = min(left, bundle * area - SIDE);
      vector rows[SIDE];
#pragma unroll
      for (int row = 0; row < SIDE; ++row) {
        rows[row] = between[origin[at + row]];
      }
      store_transposed(to + plane * area + at, bundle * area, rows);
    }
  }
  return planes;
}
