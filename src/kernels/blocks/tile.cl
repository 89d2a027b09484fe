// How a GPU's work-group copies a tile.
//
// Neighbouring threads take neighbouring slots, and find their pieces by a binary search in local
// memory. So every thread has the same work and stores coalesce, whatever the sizes of the blocks.
// A slot stores one aligned word, which it shifts out of the aligned units that hold its source.
// No load reaches outside its piece: the edges that whole words leave are copied as bytes.

// The pieces of a tile. Their places are those of their first whole words.
typedef struct {
  ulong to[TILE_THREADS];
  ulong from[TILE_THREADS];
  uint first_slot[TILE_THREADS];  // After the last piece, it is above any slot.
  uint lengths[TILE_THREADS];     // The words, the bytes before them, and the bytes of both edges.
} Tile;

FUNCTION uint words_of(uint lengths) { return lengths >> 16; }
FUNCTION uint head_of(uint lengths) { return lengths >> 8 & 0xff; }
FUNCTION uint edges_of(uint lengths) { return lengths & 0xff; }

FUNCTION void set_piece(LOCAL Tile* tile, uint piece, ulong to, ulong from, uint bytes,
                        uint first_slot) {
  const uint head = HEAD_BYTES((uint)to, (uint)from);
  const uint reach = head + (uint)(to - from) % 4;  // The last unit may stick out of its word.
  const uint words = bytes > reach ? (bytes - reach) / WORD_BYTES : 0;
  tile->to[piece] = to + head;
  tile->from[piece] = from + head;
  tile->first_slot[piece] = first_slot;
  tile->lengths[piece] = words << 16 | head << 8 | (bytes - words * WORD_BYTES);
}

// A word in the source, as loaded. Shifting it would wait for the load, so that comes later.
typedef struct {
  uint4 units;
  uint last_unit;
} Loaded;

FUNCTION Loaded load_word(GLOBAL const uchar* source, ulong from) {
  GLOBAL const uint* units = (GLOBAL const uint*)(source + (from - from % 4));
  Loaded word;
  if (from % WORD_BYTES == 0) {
    word.units = *(GLOBAL const uint4*)units;
  } else {
    word.units.x = units[0], word.units.y = units[1];
    word.units.z = units[2], word.units.w = units[3];
  }
  word.last_unit = from % 4 != 0 ? units[4] : 0;
  return word;
}

FUNCTION uint funnel(uint low, uint high, uint bits) {
  return (uint)(((ulong)high << 32 | low) >> bits);
}

FUNCTION uint4 shifted(Loaded word, uint from) {
  const uint bits = from % 4 * 8;
  uint4 whole;
  whole.x = funnel(word.units.x, word.units.y, bits);
  whole.y = funnel(word.units.y, word.units.z, bits);
  whole.z = funnel(word.units.z, word.units.w, bits);
  whole.w = funnel(word.units.w, word.last_unit, bits);
  return whole;
}

FUNCTION void copy_words(GLOBAL uchar* destination, GLOBAL const uchar* source,
                         LOCAL const Tile* tile, uint pieces) {
  uint owner[SLOTS_PER_THREAD] = {0};
  for (uint step = 1U << (32 - clz(pieces - 1)) >> 1; step > 0; step /= 2) {
#pragma unroll
    for (uint turn = 0; turn < SLOTS_PER_THREAD; ++turn) {
      if (tile->first_slot[owner[turn] + step] <= LOCAL_ID + turn * TILE_THREADS) {
        owner[turn] += step;
      }
    }
  }
  uint word[SLOTS_PER_THREAD];  // Within its piece. Slots that are not in use get one past its end.
  Loaded loaded[SLOTS_PER_THREAD] = {{ZERO(uint4), 0}};
#pragma unroll
  for (uint turn = 0; turn < SLOTS_PER_THREAD; ++turn) {
    word[turn] = LOCAL_ID + turn * TILE_THREADS - tile->first_slot[owner[turn]];
    if (word[turn] < words_of(tile->lengths[owner[turn]])) {
      loaded[turn] = load_word(source, tile->from[owner[turn]] + word[turn] * WORD_BYTES);
    }
  }
#pragma unroll
  for (uint turn = 0; turn < SLOTS_PER_THREAD; ++turn) {
    if (word[turn] < words_of(tile->lengths[owner[turn]])) {
      ((GLOBAL uint4*)(destination + tile->to[owner[turn]]))[word[turn]] =
          shifted(loaded[turn], (uint)tile->from[owner[turn]]);
    }
  }
}

FUNCTION void copy_edges(GLOBAL uchar* destination, GLOBAL const uchar* source,
                         LOCAL const Tile* tile, uint pieces, uint team_bits) {
  const uint member = LOCAL_ID & ((1 << team_bits) - 1);
#pragma unroll 1
  for (uint piece = LOCAL_ID >> team_bits; piece < pieces; piece += TILE_THREADS >> team_bits) {
    const uint lengths = tile->lengths[piece];
    if (member >= edges_of(lengths)) {
      continue;
    }
    GLOBAL uchar* to = destination + tile->to[piece];
    GLOBAL const uchar* from = source + tile->from[piece];
    int places[EDGE_BYTES_PER_THREAD];
    uchar bytes[EDGE_BYTES_PER_THREAD];
#pragma unroll
    for (uint turn = 0; turn < EDGE_BYTES_PER_THREAD; ++turn) {
      const uint byte = member + (turn << team_bits);
      const int place = (int)byte - (int)head_of(lengths);
      places[turn] = place < 0 ? place : place + (int)words_of(lengths) * WORD_BYTES;
      bytes[turn] = byte < edges_of(lengths) ? from[places[turn]] : 0;
    }
#pragma unroll
    for (uint turn = 0; turn < EDGE_BYTES_PER_THREAD; ++turn) {
      if (member + (turn << team_bits) < edges_of(lengths)) {
        to[places[turn]] = bytes[turn];
      }
    }
  }
}

FUNCTION void copy_tile(GLOBAL uchar* destination, GLOBAL const uchar* source,
                        LOCAL const Tile* tile, uint pieces, uint team_bits) {
  copy_words(destination, source, tile, pieces);
  copy_edges(destination, source, tile, pieces, team_bits);
}
