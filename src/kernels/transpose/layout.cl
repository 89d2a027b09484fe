// What the host tells the transpose kernels. C++, CUDA and OpenCL C all read this file.
// Lengths are in elements, and rows and columns are those of the source.

/// The job: `planes` matrices. A pitch leads to the next row, and a stride to the next plane.
typedef struct {
  long rows;
  long cols;
  long planes;
  long source_pitch;
  long source_stride;
  long source_extent;  ///< From the first element to just past the last.
  long destination_pitch;
  long destination_stride;
} Layout;

/// How the job is cut into tiles, one for each work-group. A kernel ignores what it has no use for.
typedef struct {
  uint rows;  ///< Of one tile, as are the next two.
  uint cols;
  uint planes;
  uint down;  ///< Tiles in a plane, as is the next.
  uint across;

  // On a GPU.
  uint band;  ///< Tiles are visited column by column, within bands this many tiles high.
  uint lead;  ///< How far before its tile a run can start, to be aligned.
  uint swizzle_shift;
  uint swizzle_mask;

  // On a CPU.
  uint step;          ///< The rows that are buffered at a time.
  uint buffer_pitch;  ///< From one column to the next in the buffer.
  uint streaming;     ///< Whether the output bypasses the caches.
} Tiling;

enum {
  GROUP_THREADS = 256,
  SECTOR_BYTES = 32,  // The least that a GPU can write to memory without reading it first.
  LINE_BYTES = 128,   // A GPU's cache line, and one word from each bank of its local memory.
  BURST_BYTES = 256,  // What a load can ask a GPU to fetch around it.
  CPU_LINE_BYTES = 64,
  CPU_BUFFER_BYTES = 160 * 1024,  // Stays in a core's second-level cache.
};

// The tile of the general GPU kernel: 8 to 16 KiB, in runs of at least a line both ways. Larger
// ones are no faster, and leave a small matrix too few groups.
#define TILE_ROWS(element_bytes) ((element_bytes) <= 2 ? 128 : (element_bytes) <= 8 ? 64 : 32)
#define TILE_COLS(element_bytes) (((element_bytes) <= 4 ? 128 : 256) / (element_bytes))
