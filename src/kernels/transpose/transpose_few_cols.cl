// Short rows, as when pixels are split into planes: a tile is some hundreds or thousands of whole
// rows, which are read as one stretch. Each column then leaves in lines that start on a sector, for
// the reason that transpose_tiles.cl gives.
KERNEL void GROUP_OF(GROUP_THREADS)
    transpose_few_cols(GLOBAL element* destination, ulong destination_offset,
                       GLOBAL const element* source, ulong source_offset, Layout layout,
                       Tiling tiling AND_LOCAL_MEMORY) {
  LOCAL element* image = (LOCAL element*)local_memory;
  const uint plane = GROUP_ID / tiling.down;
  const long top = (long)(GROUP_ID % tiling.down) * tiling.rows - tiling.lead;
  const uint first = top < 0 ? tiling.lead : 0;
  const uint last = min(layout.rows - top, (long)(tiling.lead + tiling.rows));
  const uint pitch = layout.source_pitch;
  const Range allowed = range(source_offset / ELEMENT_BYTES, layout.source_extent);
  const long corner = allowed.begin + plane * layout.source_stride + top * pitch;
  const Range wanted = range(corner + first * pitch, (last - first - 1) * pitch + layout.cols);
  AWAIT_PREVIOUS_KERNEL();
  load_image(image, source, wanted, allowed, corner & -SECTOR, tiling);
  BARRIER();

  const long runs = destination_offset / ELEMENT_BYTES + plane * layout.destination_stride + top;
  const uint lines = (min(last, tiling.rows) + LINE - 1) / LINE;  // In each column.
  const uint per_col = reciprocal_of(lines);
#pragma unroll 2
  for (uint line = LOCAL_ID / LINE_THREADS; line < lines * (uint)layout.cols;
       line += LINES_AT_ONCE) {
    const uint col = divide(line, per_col);
    const long run = runs + col * layout.destination_pitch;
    const uint row = tiling.lead - ((uint)run + tiling.lead) % SECTOR +
                     (line - col * lines) * LINE + LOCAL_ID % LINE_THREADS * PACK;
    word whole = ZERO(word);
#pragma unroll
    for (uint part = 0; part < PACK; ++part) {
      const uint at = (uint)corner % SECTOR + (row + part) * pitch + col;
      whole = with_part(whole, part, image[swizzle(at, tiling)]);
    }
    store_word(destination + (run + row), whole, row, first, last);
  }
}
