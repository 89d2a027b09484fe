// Folds `source` into `target`, in a way that shows any change in the order of the launches.
KERNEL void fold(GLOBAL uchar* target, ulong target_offset, GLOBAL const uchar* source,
                 ulong source_offset, ulong target_bytes, ulong source_bytes, ulong weight,
                 ulong salt) {
  for (ulong turn = 0; turn < 64; ++turn) {
    const ulong at = GLOBAL_ID * 64 + turn;
    if (at < target_bytes) {
      const ulong before = weight != 0 ? target[target_offset + at] * weight : 0;
      const ulong from = at < source_bytes ? at : at % source_bytes;
      target[target_offset + at] = (uchar)(before + source[source_offset + from] + salt);
    }
  }
}
