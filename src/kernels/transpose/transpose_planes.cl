// A batch of small matrices: a tile is one or more whole planes, so both of its sides are single
// stretches, unless they have gaps. Each word of the output works out where its elements lie.

typedef struct {
  uint rows;
  uint cols;
  uint per_row;
  uint per_plane;
} Shape;

FUNCTION Shape shape_of(uint rows, uint cols) {
  const Shape shape = {rows, cols, reciprocal_of(cols), reciprocal_of(rows * cols)};
  return shape;
}

// Where the element that is `at` in planes without gaps lies if the steps are these instead.
FUNCTION long restride(uint at, Shape shape, long step, long pitch, long stride) {
  const uint plane = divide(at, shape.per_plane);
  const uint row = divide(at, shape.per_row);
  return plane * stride + (row - plane * shape.rows) * pitch + (at - row * shape.cols) * step;
}

KERNEL void GROUP_OF(GROUP_THREADS)
    transpose_planes(GLOBAL element* destination, ulong destination_offset,
                     GLOBAL const element* source, ulong source_offset, Layout layout,
                     Tiling tiling AND_LOCAL_MEMORY) {
  LOCAL element* image = (LOCAL element*)local_memory;
  const uint rows = layout.rows;
  const uint cols = layout.cols;
  const uint area = rows * cols;
  const long plane = (long)GROUP_ID * tiling.planes;
  const int count = min(layout.planes - plane, (long)tiling.planes) * area;
  const Range allowed = range(source_offset / ELEMENT_BYTES, layout.source_extent);
  const long corner = allowed.begin + plane * layout.source_stride;
  const uint start = (uint)corner % SECTOR;
  AWAIT_PREVIOUS_KERNEL();
  if (layout.source_pitch == cols && layout.source_stride == area) {
    load_image(image, source, range(corner, count), allowed, corner - start, tiling);
  } else {
    const Shape input = shape_of(rows, cols);
#pragma unroll 8
    for (int at = LOCAL_ID; at < count; at += GROUP_THREADS) {
      image[swizzle(start + at, tiling)] =
          source[corner + restride(at, input, 1, layout.source_pitch, layout.source_stride)];
    }
  }
  BARRIER();

  // Whole words run from `head` to `tail`. Gaps in the destination leave none.
  const long run = destination_offset / ELEMENT_BYTES + plane * layout.destination_stride;
  const bool gapless = layout.destination_pitch == rows && layout.destination_stride == area;
  const int head = gapless ? min((int)(-run & (PACK - 1)), count) : count;
  const int tail = head + ((count - head) & -PACK);
  const Shape output = shape_of(cols, rows);
  // With one column, its end is a plane's end too, and one word can hold two of those.
  const uint to_next_col = cols == 1 ? 1 : cols + 1 - area;
#pragma unroll 2
  for (int at = LOCAL_ID * PACK - (uint)run % SECTOR; at < tail; at += GROUP_THREADS * PACK) {
    if (at >= head) {
      // Stepping from one element to the next is cheaper than dividing for each.
      uint from = start + (uint)restride(at, output, cols, 1, area);
      uint to_end_of_col = (divide(at, output.per_row) + 1) * rows - at;
      const uint to_end_of_plane = (divide(at, output.per_plane) + 1) * area - at;
      word whole = ZERO(word);
#pragma unroll
      for (uint part = 1; part <= PACK; ++part) {
        whole = with_part(whole, part - 1, image[swizzle(from, tiling)]);
        from += part == to_end_of_plane ? 1 : part == to_end_of_col ? to_next_col : cols;
        to_end_of_col += part == to_end_of_col ? rows : 0;
      }
      *(GLOBAL word*)(destination + (run + at)) = whole;
    }
  }
#pragma unroll 2
  for (int loose = LOCAL_ID; loose < head + count - tail; loose += GROUP_THREADS) {
    const uint at = loose < head ? loose : loose - head + tail;
    destination[run +
                restride(at, output, 1, layout.destination_pitch, layout.destination_stride)] =
        image[swizzle(start + (uint)restride(at, output, cols, 1, area), tiling)];
  }
}
