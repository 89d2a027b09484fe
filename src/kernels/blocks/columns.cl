// How a kernel reads a table.

typedef struct {
  ulong destination;
  ulong source;
  uint bytes;
  uint first_slot;
} Piece;

FUNCTION ulong entry_in(GLOBAL const ulong* column, uint form, uint piece) {
  if (form == IN_FULL) {
    return column[piece];
  }
  return column[0] +
         column[1] * (form == INDEXED ? ((GLOBAL const uint*)(column + 2))[piece] : piece);
}

FUNCTION Piece piece_of(GLOBAL const ulong* table, ulong tile, uint piece) {
  GLOBAL const ulong* destinations = table + NUMBER_OF(tile);
  GLOBAL const ulong* sources =
      destinations + COLUMN_LENGTH(DESTINATION_FORM_OF(tile), PIECES_IN(tile));
  const ulong to = entry_in(destinations, DESTINATION_FORM_OF(tile), piece);
  const ulong from = entry_in(sources, SOURCE_FORM_OF(tile), piece);
  const Piece result = {NUMBER_OF(to), NUMBER_OF(from), TAG_OF(from), TAG_OF(to)};
  return result;
}
