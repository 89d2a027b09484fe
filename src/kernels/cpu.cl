// What kernels for CPUs need beyond OpenCL C, whose own `prefetch` does nothing on PoCL, and which
// has no streaming store.

#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
#define STREAM(address, line) __builtin_nontemporal_store(line, address)
#define END_STREAMING() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define PREFETCH(address)
#define STREAM(address, line) (*(address) = (line))
#define END_STREAMING()
#endif
