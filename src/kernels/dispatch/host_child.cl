// The child as the host launches it.
KERNEL GROUP_OF(CHILD_THREADS) void host_child(GLOBAL uchar* counts, ulong counts_offset) {
  run_child((GLOBAL uint*)(counts + counts_offset), 0);
}
