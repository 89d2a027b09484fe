#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>

#include <linerate/views.hpp>

// How a list of blocks is described to the functions of <linerate/copy_blocks.hpp>.

namespace linerate {

/// One copy. Its ends are byte offsets within the two sides of its list.
struct Block {
  std::uint64_t destination = 0;
  std::uint64_t source = 0;
  std::uint64_t bytes = 0;
};

/// The offset of a pointer within a side that is `anywhere`.
inline std::uint64_t address(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// A view of blocks that lie one after another, as in a vector, array, span or braces.
class Blocks {
 public:
  Blocks() = default;
  Blocks(const Block* first, std::size_t count) : first_(first), count_(count) {}
  Blocks(std::initializer_list<Block> list) : Blocks(std::data(list), list.size()) {}
  template <class Array, class = decltype(std::data(std::declval<const Array&>())->destination)>
  Blocks(const Array& array) : Blocks(std::data(array), std::size(array)) {}

  [[nodiscard]] const Block* data() const { return first_; }
  [[nodiscard]] std::size_t size() const { return count_; }

 private:
  const Block* first_ = nullptr;
  std::size_t count_ = 0;
};

enum class MemoryKind : std::uint8_t { device, pinned, pageable };

/// Where all the sources, or all the destinations, of a list lie: a `DeviceSpan`, or what one of
/// the functions below gives.
struct BlockSide {
  BlockSide(DeviceSpan memory) : span(memory) {}

  DeviceSpan span;  ///< In the host, its handle is an address and its back end means nothing.
  MemoryKind kind = MemoryKind::device;
  bool is_anywhere = false;
  bool is_const = false;
};

/// All memory of one kind, for blocks whose offsets are `address`es. OpenCL has no addresses of
/// device memory.
inline BlockSide anywhere(MemoryKind kind) {
  BlockSide side({Backend::cuda, nullptr, 0, UINT64_MAX});
  side.kind = kind;
  side.is_anywhere = true;
  return side;
}

namespace detail {

template <class Value>
BlockSide host_side(MemoryKind kind, Value* start, std::uint64_t bytes) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): `is_const` keeps it from being written
  BlockSide side({Backend::cuda, const_cast<std::remove_const_t<Value>*>(start), 0, bytes});
  side.kind = kind;
  side.is_const = std::is_const_v<Value>;
  return side;
}

}  // namespace detail

/// `bytes` bytes of pinned host memory.
template <class Value>
BlockSide pinned(Value* start, std::uint64_t bytes) {
  return detail::host_side(MemoryKind::pinned, start, bytes);
}

/// `bytes` bytes of ordinary host memory.
template <class Value>
BlockSide pageable(Value* start, std::uint64_t bytes) {
  return detail::host_side(MemoryKind::pageable, start, bytes);
}

/// The whole of a `HostBuffer`, or of a span of pinned memory.
template <class Array>
BlockSide pinned(Array&& array) {
  return pinned(std::data(array), detail::bytes_in(array));
}

/// The whole of a vector, array, span or string.
template <class Array>
BlockSide pageable(Array&& array) {
  return pageable(std::data(array), detail::bytes_in(array));
}

}  // namespace linerate
