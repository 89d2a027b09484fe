// Copies the tiles of a table, on a CPU: one thread for each, a cache line at a time. It asks for
// the sources of later pieces early, since hardware cannot guess a jump.

enum { CPU_LINE_BYTES = 64, PIECES_AHEAD = 8, SMALLEST_STREAMED = 512 };

// Copies from one to two times the size of `type`, as two values that may overlap.
#define COPY_ENDS(type)                                                        \
  {                                                                            \
    typedef type __attribute__((aligned(1))) unaligned;                        \
    const uint last = bytes - sizeof(type);                                    \
    *(GLOBAL unaligned*)to = *(GLOBAL const unaligned*)from;                   \
    *(GLOBAL unaligned*)(to + last) = *(GLOBAL const unaligned*)(from + last); \
  }

FUNCTION void copy_short(GLOBAL uchar* to, GLOBAL const uchar* from, uint bytes) {
  if (bytes >= sizeof(uint8)) {
    COPY_ENDS(uint8)
  } else if (bytes >= sizeof(uint4)) {
    COPY_ENDS(uint4)
  } else if (bytes >= sizeof(ulong)) {
    COPY_ENDS(ulong)
  } else if (bytes >= sizeof(uint)) {
    COPY_ENDS(uint)
  } else if (bytes >= sizeof(ushort)) {
    COPY_ENDS(ushort)
  } else if (bytes > 0) {
    *to = *from;
  }
}

FUNCTION void copy_piece(GLOBAL uchar* to, GLOBAL const uchar* from, uint bytes,
                         GLOBAL const uchar* next, bool streaming) {
  typedef uint16 __attribute__((aligned(1))) unaligned_line;
  uint at = bytes <= CPU_LINE_BYTES ? bytes : -(uint)(size_t)to % CPU_LINE_BYTES;
  copy_short(to, from, at);
  if (streaming && bytes >= SMALLEST_STREAMED) {
    for (; at + CPU_LINE_BYTES <= bytes; at += CPU_LINE_BYTES) {
      PREFETCH(next + at);
      const uint16 line = *(GLOBAL const unaligned_line*)(from + at);
      STREAM((GLOBAL uint16*)(to + at), line);
    }
  }
  for (; at + CPU_LINE_BYTES <= bytes; at += CPU_LINE_BYTES) {
    PREFETCH(next + at);
    *(GLOBAL uint16*)(to + at) = *(GLOBAL const unaligned_line*)(from + at);
  }
  copy_short(to + at, from + at, bytes - at);
}

KERNEL void GROUP_OF(1) copy_blocks_on_cpu(GLOBAL uchar* destination, ulong destination_offset,
                                           GLOBAL const uchar* source, ulong source_offset,
                                           GLOBAL const uchar* table_memory, ulong table_offset,
                                           ulong index_at, ulong streaming) {
  GLOBAL const ulong* table = (GLOBAL const ulong*)(table_memory + table_offset);
  const ulong tile = table[index_at + GROUP_ID];
  const ulong next_tile = table[index_at + min(GROUP_ID + 1, GROUP_COUNT - 1)];
  const uint pieces = PIECES_IN(tile);
  destination += destination_offset;
  source += source_offset;

  for (uint number = 0; number < pieces; ++number) {
    const Piece piece = piece_of(table, tile, number);
    const uint ahead = number + (piece.bytes < SMALLEST_STREAMED ? PIECES_AHEAD : 1);
    const Piece later =
        ahead < pieces ? piece_of(table, tile, ahead)
                       : piece_of(table, next_tile, min(ahead - pieces, PIECES_IN(next_tile) - 1));
    PREFETCH(source + later.source);
    copy_piece(destination + piece.destination, source + piece.source, piece.bytes,
               source + later.source, streaming);
  }
  if (streaming) {
    END_STREAMING();
  }
}
