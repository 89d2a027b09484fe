// Where a tile's rows are short, one side of it is a single stretch of memory. The kernels for such
// shapes keep an image of that stretch in local memory, and move it in whole words.

enum {
  LINE_THREADS = LINE / PACK,
  LINES_AT_ONCE = GROUP_THREADS / LINE_THREADS,
};

// Threads that walk down a column are a row apart. If rows have an odd length, they all meet
// different banks. If not, this shuffles the words of each line until they do.
FUNCTION uint swizzle(uint at, Tiling tiling) {
  return at ^ (at >> tiling.swizzle_shift & tiling.swizzle_mask);
}

FUNCTION void load_words(LOCAL element* image, GLOBAL const element* source, Range wanted,
                         Range allowed, long origin, Tiling tiling, bool may_overhang) {
  enum { LOADS = 64 / sizeof(word) };  // Under way in each thread before it awaits the first.
  const uint first = (wanted.begin - origin) & -PACK;
  const uint end = wanted.end - origin;
#pragma unroll 1
  for (uint mine = LOCAL_ID * PACK; mine < end; mine += LOADS * GROUP_THREADS * PACK) {
    word held[LOADS];
#pragma unroll
    for (uint load = 0; load < LOADS; ++load) {
      const uint ahead = load * GROUP_THREADS * PACK;
      held[load] = mine + ahead - first < end - first
                       ? load_word(source, origin + mine + ahead, allowed, may_overhang)
                       : ZERO(word);
    }
#pragma unroll
    for (uint load = 0; load < LOADS; ++load) {
      const uint at = mine + load * GROUP_THREADS * PACK;
      if (at < end) {
        *(LOCAL word*)(image + swizzle(at, tiling)) = held[load];
      }
    }
  }
}

// Loads `wanted` into an image that starts at `origin`, which is on a sector.
FUNCTION void load_image(LOCAL element* image, GLOBAL const element* source, Range wanted,
                         Range allowed, long origin, Tiling tiling) {
  if (overhangs(wanted, allowed)) {
    load_words(image, source, wanted, allowed, origin, tiling, true);
  } else {
    load_words(image, source, wanted, allowed, origin, tiling, false);
  }
}
