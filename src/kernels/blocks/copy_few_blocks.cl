// Copies a list that needs no table, on a GPU. Each tile is one piece of one block, and the cuts
// lie on the destination's lines.
KERNEL void FULL_OCCUPANCY(TILE_THREADS)
    copy_few_blocks(GLOBAL uchar* destination, ulong destination_offset, GLOBAL const uchar* source,
                    ulong source_offset, FewBlocks few, ulong tile_count) {
  enum { TEAM_BITS = 6 };  // A thread for each byte of the edges.
  LOCAL_ARRAY Tile tile;
  AWAIT_PREVIOUS_KERNEL();

  for (uint number = GROUP_ID; number < (uint)tile_count; number += GROUP_COUNT) {
    if (LOCAL_ID == 0) {
      ulong to = 0;
      ulong from = 0;
      ulong bytes = 0;
      uint first_tile = 0;
      // Indexing an argument by a variable can make a compiler copy it to memory.
#pragma unroll
      for (uint block = 0; block < FEW; ++block) {
        if (few.first_tile[block] <= number) {
          to = few.destination[block], from = few.source[block], bytes = few.bytes[block];
          first_tile = few.first_tile[block];
        }
      }
      const ulong lead = (few.destination_phase + to) % LINE_BYTES;
      const ulong end = (ulong)(number - first_tile + 1) * TILE_BYTES - lead;
      const ulong start = number == first_tile ? 0 : end - TILE_BYTES;
      set_piece(&tile, 0, destination_offset + to + start, source_offset + from + start,
                (uint)(min(end, bytes) - start), 0);
    }
    BARRIER();
    copy_tile(destination, source, &tile, 1, TEAM_BITS);
    BARRIER();
  }
}
