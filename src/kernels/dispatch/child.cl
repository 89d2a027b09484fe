// The piece of work that every route of `linerate dispatch` starts: 64 threads that do nothing but
// count themselves. The last one does it, so a child with too few threads would not count.

#define CHILD_THREADS 64

// Each parent has two counts: of its children that ran, and of those that were refused.
#define RUNS(counts, parent) ((counts) + 2 * (parent))
#define REFUSALS(counts, parent) ((counts) + 2 * (parent) + 1)

FUNCTION void run_child(GLOBAL uint* counts, uint parent) {
  if (LOCAL_ID == CHILD_THREADS - 1) {
    atomic_add(RUNS(counts, parent), 1U);
  }
}
