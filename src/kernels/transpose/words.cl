// How the GPU kernels reach global memory: in aligned words of at least four bytes, whatever the
// size and alignment of the elements. Positions count elements from an aligned base pointer.

#if ELEMENT_BYTES < 4
typedef uint word;
#else
typedef element word;
#endif

enum {
  PACK = sizeof(word) / ELEMENT_BYTES,  // Elements in a word.
  SECTOR = SECTOR_BYTES / ELEMENT_BYTES,
  LINE = LINE_BYTES / ELEMENT_BYTES,
};

typedef struct {
  long begin;
  long end;
} Range;

FUNCTION Range range(long begin, long length) {
  const Range result = {begin, begin + length};
  return result;
}

// Division by multiplying, exact while value x divisor is below 2^32.
FUNCTION uint reciprocal_of(uint divisor) { return 0xffffffffU / divisor; }
FUNCTION uint divide(uint value, uint reciprocal) { return mul_hi(value + 1, reciprocal); }

// That part of `whole` must be zero so far.
FUNCTION word with_part(word whole, uint part, element value) {
#if ELEMENT_BYTES < 4
  return whole + ((word)value << (part * 8 * ELEMENT_BYTES));
#else
  return value;
#endif
}

FUNCTION element part_of(word whole, uint part) {
#if ELEMENT_BYTES < 4
  return (element)(whole >> (part * 8 * ELEMENT_BYTES));
#else
  return whole;
#endif
}

// Has the L2 cache fetch all 256 bytes around the word. Memory serves one such burst faster than
// two halves, and the neighbouring tile soon asks for the rest.
FUNCTION word load_with_neighbours(GLOBAL const word* from) {
  word whole;
#if NVIDIA_ARCH < 800
  whole = *from;
#elif ELEMENT_BYTES <= 4
  asm volatile("ld.global.L2::256B.u32 %0, [%1];" : "=r"(whole) : "l"(from));
#elif ELEMENT_BYTES == 8
  asm volatile("ld.global.L2::256B.u64 %0, [%1];" : "=l"(whole) : "l"(from));
#else
  uint x, y, z, w;
  asm volatile("ld.global.L2::256B.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
               : "l"(from));
  whole.x = x, whole.y = y, whole.z = z, whole.w = w;
#endif
  return whole;
}

// Whether the words that hold `wanted` stick out of `allowed`. Only a tile at either end of the
// source can, so kernels ask once, and give `load_word` the answer as a constant.
FUNCTION bool overhangs(Range wanted, Range allowed) {
  return PACK > 1 && ((wanted.begin & -PACK) < allowed.begin || wanted.end > (allowed.end & -PACK));
}

FUNCTION word load_word(GLOBAL const element* source, long at, Range allowed, bool may_overhang) {
  if (!may_overhang) {
    return load_with_neighbours((GLOBAL const word*)(source + at));
  }
  word whole = ZERO(word);
  for (int part = 0; part < PACK; ++part) {
    if (at + part >= allowed.begin && at + part < allowed.end) {
      whole = with_part(whole, part, source[at + part]);
    }
  }
  return whole;
}

// Stores the parts of a word that fall from `begin` to `end`, where its first part is at `at`.
FUNCTION void store_word(GLOBAL element* to, word whole, int at, int begin, int end) {
  if (at >= begin && at + PACK <= end) {
    *(GLOBAL word*)to = whole;
  } else if (PACK > 1) {
    for (int part = 0; part < PACK; ++part) {
      if (at + part >= begin && at + part < end) {
        to[part] = part_of(whole, part);
      }
    }
  }
}
