#pragma once

#include <memory>

#include <linerate/blocks.hpp>
#include <linerate/views.hpp>

// Copies lists of blocks of any sizes and alignments, within a device or between it and the host,
// in order with the other work on the queue. The blocks of one list are copied in no set order.
// Sources may overlap each other; a destination must overlap nothing else in its list.
//
// With device and pinned memory a call need not wait, so the memory must be left alone until the
// queue has got that far. A pageable source has been read when the call returns, and a pageable
// destination has been written.

namespace linerate {

namespace move {
class PreparedList;
}

/// Copies a list once. It checks each block by itself, and throws `InvalidArgument` before anything
/// is written, but it does not compare blocks with each other. `blocks` is read during the call.
void copy_blocks(Queue queue, const BlockSide& destination, const BlockSide& source, Blocks blocks);

/// A list that has been checked in full, put in its fastest order and handed to the device. Any
/// queue of the same context can run it, from several threads at once. It does not own the memory
/// of its sides. It must be destroyed before its context, and after any graph that has captured it.
class PreparedBlocks {
 public:
  /// An empty list.
  PreparedBlocks() noexcept;
  /// Copies nothing yet. Throws `InvalidArgument`, naming both blocks, if a destination overlaps
  /// another block.
  PreparedBlocks(Queue queue, const BlockSide& destination, const BlockSide& source, Blocks blocks);
  PreparedBlocks(PreparedBlocks&& other) noexcept;
  PreparedBlocks& operator=(PreparedBlocks&& other) noexcept;
  PreparedBlocks(const PreparedBlocks&) = delete;
  PreparedBlocks& operator=(const PreparedBlocks&) = delete;
  /// Runs that are still enqueued are not harmed. On CUDA it may wait for them.
  ~PreparedBlocks();

 private:
  friend void copy_blocks(Queue queue, const PreparedBlocks& blocks);
  friend void copy_blocks(Queue queue, const BlockSide& destination, const BlockSide& source,
                          const PreparedBlocks& blocks);

  std::unique_ptr<move::PreparedList> list_;
};

/// Runs a prepared list between the sides that it was prepared for.
void copy_blocks(Queue queue, const PreparedBlocks& blocks);

/// Runs a prepared list between other sides of the same kinds, such as the next layer of a cache.
/// Its destinations must lie clear of all its sources, unless both sides have moved equally far.
void copy_blocks(Queue queue, const BlockSide& destination, const BlockSide& source,
                 const PreparedBlocks& blocks);

}  // namespace linerate
