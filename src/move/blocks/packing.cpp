#include "move/blocks/packing.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "move/host_copy.hpp"

namespace linerate::move {
namespace {

using device::pointer_in;

// Streaming ends with a fence, which costs more than a short block does.
constexpr std::uint64_t shortest_streamed = 1 * KiB;

// Hardware cannot guess the jump to a block, but follows it once it has begun.
void prefetch(const std::byte* block, std::uint64_t bytes) {
  constexpr std::uint64_t line = 64;
  constexpr int into_second_level = 2;
  for (std::uint64_t at = 0; at < std::min(bytes, shortest_streamed); at += line) {
    __builtin_prefetch(block + at, 0, into_second_level);
  }
}

void copy_part(std::byte* to, const std::byte* from, std::uint64_t bytes, const std::byte* next) {
  if (bytes >= shortest_streamed) {
    stream_copy(to, from, bytes, next);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

// Short blocks are bundled in the core's cache first, since a slot is filled in whole lines.
void pack_blocks(std::byte* staged, const BlockSide& source, const BlockList& list, Stretch stretch,
                 Fill fill) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): clearing it would cost as much
  std::array<std::byte, 4 * KiB> bundle;
  std::uint64_t bundled = 0;
  const auto put = [&](const std::byte* from, std::uint64_t bytes, const std::byte* next) {
    fill(staged, from, bytes, next);
    staged += bytes;
  };
  list.for_each_part(stretch, [&](const Block& part, const Block& later) {
    const std::byte* from = pointer_in(source, part.source);
    const std::byte* next = pointer_in(source, later.source);
    const bool is_long = part.bytes >= shortest_streamed;
    if (bundled > 0 && (is_long || bundled + part.bytes > bundle.size())) {
      put(bundle.data(), std::exchange(bundled, 0), bundle.data());
    }
    if (is_long) {
      put(from, part.bytes, next);
    } else {
      prefetch(next, later.bytes);
      std::memcpy(&bundle[bundled], from, part.bytes);
      bundled += part.bytes;
    }
  });
  put(bundle.data(), bundled, nullptr);
}

void unpack_blocks(const BlockSide& destination, const std::byte* staged, const BlockList& list,
                   Stretch stretch) {
  list.for_each_part(stretch, [&](const Block& part, const Block& later) {
    if (later.bytes < shortest_streamed) {
      prefetch(pointer_in(destination, later.destination), later.bytes);
    }
    copy_part(pointer_in(destination, part.destination), staged, part.bytes, staged + part.bytes);
    staged += part.bytes;
  });
}

void copy_in_host(const device::Sides& sides, const BlockList& list, Stretch stretch) {
  list.for_each_part(stretch, [&](const Block& part, const Block& later) {
    const std::byte* next = pointer_in(sides.source, later.source);
    if (part.bytes < shortest_streamed) {
      prefetch(next, later.bytes);
    }
    copy_part(pointer_in(sides.destination, part.destination),
              pointer_in(sides.source, part.source), part.bytes, next);
  });
}

}  // namespace linerate::move
