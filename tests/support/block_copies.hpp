#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include <linerate/linerate.hpp>

#include "support/block_lists.hpp"

namespace linerate::test {

struct Route {
  MemoryKind from;
  MemoryKind to;
};

inline constexpr std::array<Route, 5> routes{{{MemoryKind::device, MemoryKind::device},
                                              {MemoryKind::pinned, MemoryKind::device},
                                              {MemoryKind::device, MemoryKind::pinned},
                                              {MemoryKind::pageable, MemoryKind::device},
                                              {MemoryKind::device, MemoryKind::pageable}}};

enum class Use : bool { once, prepared };
inline constexpr std::array uses{Use::once, Use::prepared};

/// The base of suites that call `copy_blocks`.
class BlockCopiesOnEachDevice : public OnEachDevice {
 protected:
  /// Memory of any kind.
  struct Memory {
    std::unique_ptr<device::Buffer> buffer;
    std::optional<HostBuffer> host_buffer;
    Bytes bytes;

    [[nodiscard]] BlockSide side() {
      if (buffer) {
        return buffer->span();
      }
      return host_buffer ? pinned(*host_buffer) : pageable(bytes);
    }
  };

  [[nodiscard]] Memory memory_with(MemoryKind kind, const Bytes& contents) const {
    Memory memory;
    if (kind == MemoryKind::device) {
      memory.buffer = buffer_with(contents);
    } else if (kind == MemoryKind::pinned) {
      std::ranges::copy(contents,
                        memory.host_buffer.emplace(queue->view(), contents.size()).begin());
    } else {
      memory.bytes = contents;
    }
    return memory;
  }

  /// Waits for the queue, unless the memory is pageable.
  [[nodiscard]] Bytes contents_of(const Memory& memory) const {
    if (memory.host_buffer) {
      queue->finish();
      return {memory.host_buffer->begin(), memory.host_buffer->end()};
    }
    return memory.buffer ? contents_of(memory.buffer->span()) : memory.bytes;
  }
  using OnEachDevice::contents_of;

  void copy(Use use, const BlockSide& to, const BlockSide& from, Blocks blocks) const {
    if (use == Use::once) {
      copy_blocks(queue->view(), to, from, blocks);
    } else {
      copy_blocks(queue->view(), PreparedBlocks(queue->view(), to, from, blocks));
    }
  }

  /// The bytes between and after the blocks are guards.
  [[nodiscard]] testing::AssertionResult is_exact(const BlockList& list, Route route,
                                                  Use use) const {
    const Bytes source = random_bytes(list.source_bytes, 1);
    Bytes expected = random_bytes(list.destination_bytes + 64, 2);
    Memory from = memory_with(route.from, source);
    Memory to = memory_with(route.to, expected);
    copy(use, to.side(), from.side(), list.blocks);
    std::ranges::fill(from.bytes, std::byte{0});  // Pageable memory is the caller's again.
    copy_on_host(list.blocks, expected, source);
    return same(contents_of(to), expected)
           << " in " << list.blocks.size() << " blocks, from kind " << static_cast<int>(route.from)
           << " to " << static_cast<int>(route.to) << (use == Use::once ? ", once" : ", prepared");
  }

  void expect_exact_every_way(const BlockList& list) const {
    for (const Route& route : routes) {
      for (const Use use : uses) {
        EXPECT_TRUE(is_exact(list, route, use));
      }
    }
  }
};

/// Matches a function that throws `InvalidArgument` with all those words.
template <class... Words>
auto is_refused(const Words&... words) {
  return testing::ThrowsMessage<InvalidArgument>(
      testing::AllOf(testing::_, testing::HasSubstr(words)...));
}

}  // namespace linerate::test
