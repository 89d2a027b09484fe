// How a CPU transposes: in square blocks of 16-byte vectors, which x86 and Arm shuffle at full
// rate.

#if ELEMENT_BYTES == 1
typedef uchar16 vector;
#elif ELEMENT_BYTES == 2
typedef ushort8 vector;
#elif ELEMENT_BYTES == 4
typedef uint4 vector;
#elif ELEMENT_BYTES == 8
typedef ulong2 vector;
#else
typedef uint4 vector;
#endif

enum {
  SIDE = sizeof(vector) / ELEMENT_BYTES,
  LINE = CPU_LINE_BYTES / ELEMENT_BYTES,
};

// Values at any address. A buffer made from a host pointer need not even align its elements.
#define UNALIGNED(type, name)                         \
  typedef struct __attribute__((packed, may_alias)) { \
    type value;                                       \
  } name
UNALIGNED(element, AnyElement);
UNALIGNED(vector, AnyVector);
UNALIGNED(uint16, AnyLine);

// OpenCL's own `prefetch` does nothing on PoCL, and it has no streaming store.
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
#define STREAM(address, line) __builtin_nontemporal_store(line, address)
#define END_STREAMING() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define PREFETCH(address)
#define STREAM(address, line) (*(address) = (line))
#define END_STREAMING()
#endif

// Interleaving the upper half of a block with the lower moves one bit of each element's row number
// into its column number, so log2(SIDE) rounds transpose it.
FUNCTION void store_transposed(element* to, long pitch, vector rows[SIDE]) {
#if ELEMENT_BYTES < 16
#pragma unroll
  for (int round = 1; round < SIDE; round *= 2) {
    vector zipped[SIDE];
#pragma unroll
    for (int row = 0; row < SIDE / 2; ++row) {
      vector low = 0;
      vector high = 0;
      low.even = rows[row].lo;
      low.odd = rows[row + SIDE / 2].lo;
      high.even = rows[row].hi;
      high.odd = rows[row + SIDE / 2].hi;
      zipped[2 * row] = low;
      zipped[2 * row + 1] = high;
    }
#pragma unroll
    for (int row = 0; row < SIDE; ++row) {
      rows[row] = zipped[row];
    }
  }
#endif
#pragma unroll
  for (int row = 0; row < SIDE; ++row) {
    ((AnyVector*)(to + row * pitch))->value = rows[row];
  }
}

// OpenCL C 1.2 has no pointer that can lead to either kind of memory.
#define DEFINE_BLOCK_TRANSPOSE(name, space)                                                    \
  FUNCTION void name(element* to, long to_pitch, space const element* from, long from_pitch) { \
    vector rows[SIDE];                                                                         \
    _Pragma("unroll") for (int row = 0; row < SIDE; ++row) {                                   \
      rows[row] = ((space const AnyVector*)(from + row * from_pitch))->value;                  \
    }                                                                                          \
    store_transposed(to, to_pitch, rows);                                                      \
  }
DEFINE_BLOCK_TRANSPOSE(transpose_block, __global)
DEFINE_BLOCK_TRANSPOSE(transpose_private_block, __private)

// Both sides are a block or more. The last blocks overlap their neighbours, so none is partial.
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

// Transposes a matrix into private memory. The call after this one reads from `next_tile` on.
//
// A side shorter than a block would leave most of each vector unused. But SIDE short rows without
// gaps are one row that is whole blocks long. A first pass transposes that matrix, which brings
// together elements SIDE rows apart, and a second interleaves them. Short columns work in reverse.
FUNCTION void transpose_matrix(element* to, long to_pitch, GLOBAL const element* from,
                               long from_pitch, long rows, long cols, long next_tile) {
  if (rows >= SIDE && cols >= SIDE) {
    transpose_wide(to, to_pitch, from, from_pitch, rows, cols, next_tile);
    return;
  }
  enum { BLOCK = SIDE * SIDE };
  element between[SIDE * BLOCK];
  long top = 0;
  long left = 0;
  if (from_pitch < SIDE) {
    // The last row has no gap to read.
    for (; top + BLOCK + (from_pitch > cols) <= rows; top += BLOCK) {
      for (long block = 0; block < from_pitch; ++block) {
        transpose_block(between + block * BLOCK, SIDE, from + top * from_pitch + block * SIDE,
                        SIDE * from_pitch);
      }
      for (long col = 0; col < cols; ++col) {
        transpose_private_block(to + col * to_pitch + top, SIDE, between + col * SIDE,
                                SIDE * from_pitch);
      }
    }
  } else if (rows < SIDE && to_pitch == rows) {
    for (; left + BLOCK <= cols; left += BLOCK) {
      for (long row = 0; row < rows; ++row) {
        transpose_block(between + row * SIDE, SIDE * rows, from + row * from_pitch + left, SIDE);
      }
      for (long block = 0; block < rows; ++block) {
        transpose_private_block(to + left * rows + block * SIDE, SIDE * rows,
                                between + block * BLOCK, SIDE);
      }
    }
  }
  for (long row = top; row < rows; ++row) {
    for (long col = left; col < cols; ++col) {
      to[col * to_pitch + row] = ((GLOBAL const AnyElement*)(from + row * from_pitch + col))->value;
    }
  }
}
