// The textbook steps from a copy to a good transpose, made right for any shape. A group of 32 x 8
// threads takes a tile of 32 x 32 elements.

enum { TILE = 32, GROUP_HEIGHT = 8 };

typedef struct {
  ulong plane;  // Where the tile's matrix starts.
  ulong top;
  ulong left;
} Corner;

// Groups are numbered along the rows, as in a two-dimensional grid, whose height CUDA would limit.
FUNCTION Corner corner_of_tile(ulong rows, ulong cols) {
  const uint across = (cols + TILE - 1) / TILE;
  const uint down = (rows + TILE - 1) / TILE;
  const uint row = GROUP_ID / across;
  const Corner corner = {row / down * rows * cols, (ulong)(row % down) * TILE,
                         (ulong)(GROUP_ID % across) * TILE};
  return corner;
}

FUNCTION void move_directly(GLOBAL element* to, GLOBAL const element* from, ulong rows, ulong cols,
                            ulong row_step, ulong col_step) {
  const Corner corner = corner_of_tile(rows, cols);
  const ulong col = corner.left + LOCAL_ID;
#pragma unroll
  for (uint y = 0; y < TILE; y += GROUP_HEIGHT) {
    const ulong row = corner.top + LOCAL_ID_Y + y;
    if (row < rows && col < cols) {
      to[corner.plane + row * row_step + col * col_step] = from[corner.plane + row * cols + col];
    }
  }
}

FUNCTION void move_through_tile(GLOBAL element* to, GLOBAL const element* from, ulong rows,
                                ulong cols, LOCAL element* tile, uint tile_pitch) {
  const Corner corner = corner_of_tile(rows, cols);
#pragma unroll
  for (uint y = 0; y < TILE; y += GROUP_HEIGHT) {
    const ulong row = corner.top + LOCAL_ID_Y + y;
    const ulong col = corner.left + LOCAL_ID;
    if (row < rows && col < cols) {
      tile[(LOCAL_ID_Y + y) * tile_pitch + LOCAL_ID] = from[corner.plane + row * cols + col];
    }
  }
  BARRIER();
#pragma unroll
  for (uint y = 0; y < TILE; y += GROUP_HEIGHT) {
    const ulong row = corner.top + LOCAL_ID;
    const ulong col = corner.left + LOCAL_ID_Y + y;
    if (row < rows && col < cols) {
      to[corner.plane + col * rows + row] = tile[LOCAL_ID * tile_pitch + LOCAL_ID_Y + y];
    }
  }
}

#define LADDER_KERNEL(name)                                                                    \
  KERNEL void name(GLOBAL element* __restrict__ destination, ulong destination_offset,         \
                   GLOBAL const element* __restrict__ source, ulong source_offset, ulong rows, \
                   ulong cols)
#define TO (destination + destination_offset / ELEMENT_BYTES)
#define FROM (source + source_offset / ELEMENT_BYTES)

// No transpose: what this way of cutting the work can reach at best.
LADDER_KERNEL(ladder_copy) { move_directly(TO, FROM, rows, cols, cols, 1); }

// Neighbouring threads write a whole row of the output apart.
LADDER_KERNEL(ladder_naive) { move_directly(TO, FROM, rows, cols, 1, rows); }

// Both sides are read or written along their rows, but a column of the tile crowds into few banks.
LADDER_KERNEL(ladder_tiled) {
  LOCAL_ARRAY element tile[TILE * TILE];
  move_through_tile(TO, FROM, rows, cols, tile, TILE);
}

// One more bank for each row spreads a column over all of them.
LADDER_KERNEL(ladder_padded) {
  enum { PITCH = TILE + (ELEMENT_BYTES < 4 ? 4 / ELEMENT_BYTES : 1) };
  LOCAL_ARRAY element tile[TILE * PITCH];
  move_through_tile(TO, FROM, rows, cols, tile, PITCH);
}
