// Tasks in place of launches. One kernel's threads push, and the groups of a second kernel pop and
// run the child. The end of the first kernel is the only wait, so groups need not run side by side.
//
// One address takes about one atomic a nanosecond, so each group makes one for many tasks.

// The queue starts with its head, and two tails. Rounds take turns on those, so that each can be
// cleared while the other is in use.
#define HEAD 0
#define TAIL(round) (1 + (round) % 2)
#define FIRST_TASK 4

KERNEL void push_tasks(GLOBAL uchar* queue_bytes, ulong queue_offset, GLOBAL uchar* count_bytes,
                       ulong counts_offset, ulong capacity, ulong round, ulong parents) {
  GLOBAL uint* queue = (GLOBAL uint*)(queue_bytes + queue_offset);
  LOCAL_ARRAY uint pushed;
  LOCAL_ARRAY uint first;
  const uint parent = (uint)GLOBAL_ID;
  if (LOCAL_ID == 0) {
    pushed = 0;
  }
  BARRIER();
  const uint rank = parent < parents ? atomic_add(&pushed, 1U) : 0;
  BARRIER();
  if (LOCAL_ID == 0) {
    first = atomic_add(&queue[TAIL(round)], pushed);
  }
  BARRIER();
  if (parent < parents && first + rank < capacity) {
    queue[FIRST_TASK + first + rank] = parent;
  } else if (parent < parents) {
    ++*REFUSALS((GLOBAL uint*)(count_bytes + counts_offset), parent);
  }
  if (parent == 0) {
    queue[HEAD] = 0;
    queue[TAIL(round + 1)] = 0;
  }
}

// A group takes `helping` tasks at a time, which is at most one for each of its threads to fetch.
KERNEL GROUP_OF(CHILD_THREADS) void run_tasks(GLOBAL uchar* queue_bytes, ulong queue_offset,
                                              GLOBAL uchar* count_bytes, ulong counts_offset,
                                              ulong capacity, ulong round, ulong helping) {
  GLOBAL uint* queue = (GLOBAL uint*)(queue_bytes + queue_offset);
  LOCAL_ARRAY uint tasks[CHILD_THREADS];
  LOCAL_ARRAY uint claimed;
  const uint queued = min(queue[TAIL(round)], (uint)capacity);
  for (;;) {
    if (LOCAL_ID == 0) {
      claimed = atomic_add(&queue[HEAD], (uint)helping);
    }
    BARRIER();
    const uint first = claimed;
    if (first >= queued) {
      break;
    }
    const uint count = min(queued - first, (uint)helping);
    if (LOCAL_ID < count) {
      tasks[LOCAL_ID] = queue[FIRST_TASK + first + LOCAL_ID];
    }
    BARRIER();
    for (uint task = 0; task < count; ++task) {
      run_child((GLOBAL uint*)(count_bytes + counts_offset), tasks[task]);
      BARRIER();  // Or the compiler would leave all of the tasks to the one thread that counts.
    }
  }
}
