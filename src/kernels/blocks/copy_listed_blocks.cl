// Copies the tiles of a table, on a GPU. Either side may lie in host memory.
KERNEL void FULL_OCCUPANCY(TILE_THREADS)
    copy_listed_blocks(GLOBAL uchar* destination, ulong destination_offset,
                       GLOBAL const uchar* source, ulong source_offset,
                       GLOBAL const uchar* table_memory, ulong table_offset, ulong index_at,
                       ulong tile_count) {
  LOCAL_ARRAY Tile tile;
  GLOBAL const ulong* table = (GLOBAL const ulong*)(table_memory + table_offset);
  AWAIT_PREVIOUS_KERNEL();

  for (uint number = GROUP_ID; number < (uint)tile_count; number += GROUP_COUNT) {
    const ulong entry = table[index_at + number];
    if (LOCAL_ID < PIECES_IN(entry)) {
      const Piece piece = piece_of(table, entry, LOCAL_ID);
      set_piece(&tile, LOCAL_ID, destination_offset + piece.destination,
                source_offset + piece.source, piece.bytes, piece.first_slot);
    } else {
      tile.first_slot[LOCAL_ID] = ~0U;
    }
    BARRIER();
    copy_tile(destination, source, &tile, PIECES_IN(entry), TEAM_BITS_OF(entry));
    BARRIER();
  }
}
