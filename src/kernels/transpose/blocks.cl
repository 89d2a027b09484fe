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
UNALIGNED(uint, AnyWord);
UNALIGNED(element, AnyElement);
UNALIGNED(vector, AnyVector);
UNALIGNED(uint16, AnyLine);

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
