// On a CPU, one thread takes a whole tile. It reads a few long rows at a time, transposes them into
// a buffer that stays in its cache, and writes the buffer out in whole lines. Such lines can bypass
// the caches, so memory sees each byte read once and written once, as in a copy.

// Walks over the next tile's lines. Fetching one for each line written keeps reads and writes under
// way together, which a single core needs to approach the speed of a copy.
typedef struct {
  GLOBAL const element* row;  // Null if there is nothing to fetch.
  long col;
  long cols;
  long pitch;
} Lookahead;

FUNCTION void fetch_line(Lookahead* ahead) {
  if (ahead->row) {
    PREFETCH(ahead->row + ahead->col);
    ahead->col += LINE;
    if (ahead->col >= ahead->cols) {
      ahead->row += ahead->pitch;
      ahead->col = 0;
    }
  }
}

// Less than a line, in pieces that may overlap.
FUNCTION void write_part(GLOBAL uchar* to, const uchar* from, long bytes) {
  if (bytes >= (long)sizeof(vector)) {
    for (long next = 0; next < bytes; next += sizeof(vector)) {
      const long at = min(next, bytes - (long)sizeof(vector));
      ((GLOBAL AnyVector*)(to + at))->value = ((const AnyVector*)(from + at))->value;
    }
  } else if (bytes >= (long)sizeof(uint)) {
#pragma unroll
    for (long next = 0; next < (long)sizeof(vector); next += sizeof(uint)) {
      const long at = min(next, bytes - (long)sizeof(uint));
      ((GLOBAL AnyWord*)(to + at))->value = ((const AnyWord*)(from + at))->value;
    }
  } else if (bytes > 0) {
    to[0] = from[0];
    to[bytes / 2] = from[bytes / 2];
    to[bytes - 1] = from[bytes - 1];
  }
}

FUNCTION void write_run(GLOBAL uchar* to, const uchar* from, long bytes, bool streaming,
                        Lookahead* ahead) {
  if (bytes < CPU_LINE_BYTES) {
    write_part(to, from, bytes);
    return;
  }
  const long head = -(size_t)to % CPU_LINE_BYTES;
  const long tail = head + ((bytes - head) & -CPU_LINE_BYTES);
  write_part(to, from, head);
  if (streaming) {
    for (long at = head; at < tail; at += CPU_LINE_BYTES) {
      fetch_line(ahead);
      STREAM((GLOBAL uint16*)(to + at), ((const AnyLine*)(from + at))->value);
    }
  } else {
    for (long at = head; at < tail; at += CPU_LINE_BYTES) {
      *(GLOBAL uint16*)(to + at) = ((const AnyLine*)(from + at))->value;
    }
  }
  write_part(to + tail, from + tail, bytes - tail);
}

// One step of a column. What it leaves of a last, partial line waits before the column's place in
// the buffer, for the next step to complete it.
FUNCTION void write_step(GLOBAL uchar* to, uchar* from, long bytes, bool first, bool last,
                         bool streaming, Lookahead* ahead) {
  const long into_line = (size_t)to % CPU_LINE_BYTES;
  const long waiting = first ? 0 : into_line;
  write_run(to - waiting, from - waiting, waiting + bytes - (last ? 0 : into_line), streaming,
            ahead);
  if (!last) {
    *(AnyLine*)(from - CPU_LINE_BYTES) = *(AnyLine*)(from - CPU_LINE_BYTES + bytes);
  }
}

// The buffers come as bytes, or the compiler would take them to be aligned to elements.
KERNEL void GROUP_OF(1) transpose_on_cpu(GLOBAL uchar* destination_bytes, ulong destination_offset,
                                         GLOBAL const uchar* source_bytes, ulong source_offset,
                                         Layout layout, Tiling tiling) {
  // On the stack of the runtime's thread.
  element lines[LINE + CPU_BUFFER_BYTES / ELEMENT_BYTES] __attribute__((aligned(CPU_LINE_BYTES)));
  element* buffer = lines + LINE;
  const long pitch = tiling.buffer_pitch;

  const long first_plane = (long)(GROUP_ID / (tiling.down * tiling.across)) * tiling.planes;
  const long left = (long)(GROUP_ID / tiling.down % tiling.across) * tiling.cols;
  const long top = (long)(GROUP_ID % tiling.down) * tiling.rows;
  const long planes = min(layout.planes - first_plane, (long)tiling.planes);
  const long cols = min(layout.cols - left, (long)tiling.cols);
  const long bottom = min(layout.rows, top + tiling.rows);
  GLOBAL const element* source = (GLOBAL const element*)(source_bytes + source_offset) +
                                 first_plane * layout.source_stride + left;
  GLOBAL element* destination = (GLOBAL element*)(destination_bytes + destination_offset) +
                                first_plane * layout.destination_stride +
                                left * layout.destination_pitch;
  const bool one_stretch = tiling.step == pitch && layout.destination_pitch == pitch &&
                           (planes == 1 || layout.destination_stride == cols * pitch);

  for (long row = top; row < bottom; row += tiling.step) {
    const long rows = min(bottom - row, (long)tiling.step);
    const long next_tile = rows < layout.rows   ? rows * layout.source_pitch
                           : cols < layout.cols ? cols
                                                : layout.source_stride;
    const long done = planes > 1 ? transpose_small_planes(buffer, source, planes, layout) : 0;
    for (long plane = done; plane < planes; ++plane) {
      transpose_matrix(buffer + plane * cols * pitch, pitch,
                       source + plane * layout.source_stride + row * layout.source_pitch,
                       layout.source_pitch, rows, cols, next_tile);
    }
    // Groups of one step are small, and a thread takes many in a row. Others go to any thread.
    const bool has_next = row + rows < bottom || tiling.rows == tiling.step;
    Lookahead ahead = {has_next ? source + row * layout.source_pitch + planes * next_tile : 0, 0,
                       cols == layout.source_pitch ? LONG_MAX : cols, layout.source_pitch};
    if (one_stretch) {
      write_run((GLOBAL uchar*)destination, (uchar*)buffer, planes * cols * rows * ELEMENT_BYTES,
                tiling.streaming, &ahead);
      break;
    }
    for (long plane = 0; plane < planes; ++plane) {
      GLOBAL element* to = destination + plane * layout.destination_stride + row;
      for (long col = 0; col < cols; ++col) {
        write_step((GLOBAL uchar*)(to + col * layout.destination_pitch),
                   (uchar*)(buffer + (plane * cols + col) * pitch), rows * ELEMENT_BYTES,
                   row == top, row + rows == bottom, tiling.streaming, &ahead);
      }
    }
  }
  END_STREAMING();
}
