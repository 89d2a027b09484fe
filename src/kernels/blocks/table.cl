// What the host tells the block-copy kernels. C++, CUDA and OpenCL C all read this file.
//
// A work-group copies one tile: many small blocks, or a piece of a large one. A tile has a row of
// slots, each for one 16-byte word, and each of its pieces has a run of them.
//
// A table is made of entries, each a 48-bit number with a 16-bit tag above it. A tile has two
// columns of them, one after the other, with an entry for each piece. An index ends the table.
//
//   first column:   the destination's offset, tagged with the first slot
//   second column:  the source's offset, tagged with the bytes
//   index:          where a tile's columns start, tagged with the fields below

#define NUMBER_OF(entry) ((entry) << 16 >> 16)
#define TAG_OF(entry) ((uint)((entry) >> 48))

#define PIECES_IN(tile) (TAG_OF(tile) >> 7)
#define TEAM_BITS_OF(tile) (TAG_OF(tile) >> 4 & 7)
#define DESTINATION_FORM_OF(tile) (TAG_OF(tile) >> 2 & 3)
#define SOURCE_FORM_OF(tile) (TAG_OF(tile) & 3)
#define TILE_TAG(pieces, team_bits, destination_form, source_form) \
  ((pieces) << 7 | (team_bits) << 4 | (destination_form) << 2 | (source_form))

// The forms of a column. In full, a table for 64-byte blocks would be an eighth of the traffic.
enum {
  IN_FULL,
  EVENLY_SPACED,  // The first entry, and the step to the next.
  INDEXED,        // The lowest entry, a step, and for each piece a 32-bit count of steps.
};
// Written with one comparison, since Oclgrind misreads the switch that two would become.
#define COLUMN_LENGTH(form, pieces) \
  ((form) == IN_FULL ? (pieces) : 2 + (form) / INDEXED * (((pieces) + 1) / 2))

// The bytes of a piece before its first whole word. That word is aligned in the destination, and
// the aligned four-byte units that hold its source do not start before the piece.
#define HEAD_BYTES(to, from) (-(to) % 16 + (-(to) % 16 < ((from) - (to)) % 4 ? 16 : 0))

enum {
  WORD_BYTES = 16,
  LINE_BYTES = 128,
  TILE_THREADS = 256,  // Also the most pieces in a tile: each thread unpacks one.
  // With more, or several rounds, a sector waits too long in the cache for its second half.
  SLOTS_PER_THREAD = 2,
  TILE_BYTES = TILE_THREADS * SLOTS_PER_THREAD * WORD_BYTES,

  // What whole words leave at the two ends of a piece is copied byte by byte, by a team of threads.
  MOST_EDGE_BYTES = 34,
  EDGE_BYTES_PER_THREAD = 5,

  FEW = 16,
};

/// A list so short that it travels as a kernel's argument.
typedef struct {
  ulong destination[FEW];
  ulong source[FEW];
  ulong bytes[FEW];
  uint first_tile[FEW];     ///< Past the last tile, for a place that is not in use.
  ulong destination_phase;  ///< Where offset 0 is taken to lie within a line.
} FewBlocks;
