// Each thread launches one child. The two back ends have no words in common for that.

#ifdef __CUDACC__

KERNEL void device_child(uint* counts, uint parent) { run_child(counts, parent); }

// `mode` counts as measure::LaunchMode does.
FUNCTION bool launch_child(uint* counts, uint parent, ulong mode) {
  const cudaStream_t named = mode == 1 ? cudaStreamFireAndForget : cudaStreamTailLaunch;
  device_child<<<1, CHILD_THREADS, 0, mode == 0 ? nullptr : named>>>(counts, parent);
  return cudaGetLastError() == cudaSuccess;
}

#else

FUNCTION bool launch_child(GLOBAL uint* counts, uint parent, ulong mode) {
  return enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL,
                        ndrange_1D(CHILD_THREADS, CHILD_THREADS), ^{
                          run_child(counts, parent);
                        }) == CLK_SUCCESS;
}

#endif

KERNEL void launch_children(GLOBAL uchar* count_bytes, ulong counts_offset, ulong parents,
                            ulong mode) {
  GLOBAL uint* counts = (GLOBAL uint*)(count_bytes + counts_offset);
  const uint parent = (uint)GLOBAL_ID;
  if (parent < parents && !launch_child(counts, parent, mode)) {
    ++*REFUSALS(counts, parent);
  }
}
