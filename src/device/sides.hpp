#pragma once

#include <cstddef>
#include <cstdint>

#include <linerate/blocks.hpp>

#include "device/device.hpp"

namespace linerate::device {

/// For a side in the host, or on CUDA.
inline std::byte* pointer_in(const BlockSide& side, std::uint64_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a side that is anywhere starts at null
  return reinterpret_cast<std::byte*>(address(side.span.handle) + side.span.offset + offset);
}

/// For a side on the device.
inline DeviceSpan part_of(const BlockSide& side, std::uint64_t offset, std::uint64_t bytes) {
  return side.is_anywhere ? DeviceSpan{Backend::cuda, pointer_in(side, offset), 0, bytes}
                          : side.span.subspan(offset, bytes);
}

/// The two sides of a list of blocks, at least one of them on the device.
struct Sides {
  BlockSide destination;
  BlockSide source;

  [[nodiscard]] bool from_host() const { return source.kind != MemoryKind::device; }
  [[nodiscard]] bool to_host() const { return destination.kind != MemoryKind::device; }
  [[nodiscard]] bool has(MemoryKind kind) const {
    return source.kind == kind || destination.kind == kind;
  }

  /// Enqueues the vendor's copy of a block that is not empty.
  void copy(Queue& queue, const Block& block) const {
    if (from_host()) {
      queue.write(part_of(destination, block.destination, block.bytes),
                  pointer_in(source, block.source), nullptr);
    } else if (to_host()) {
      queue.read(pointer_in(destination, block.destination),
                 part_of(source, block.source, block.bytes), nullptr);
    } else {
      queue.copy(part_of(destination, block.destination, block.bytes),
                 part_of(source, block.source, block.bytes));
    }
  }
};

}  // namespace linerate::device
