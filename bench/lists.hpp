#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <linerate/blocks.hpp>

namespace linerate::bench {

struct List {
  std::string name;
  std::function<std::vector<Block>()> make;  ///< Long lists are made one at a time.
  MemoryKind from = MemoryKind::device;
  MemoryKind to = MemoryKind::device;
};

/// Lists whose blocks lie within `bytes`, and a little, on both sides. Unless a name says
/// otherwise, the sources are shuffled and the destinations packed in order.
///
///   equal   `bytes` in blocks of one size: powers of two, and drawn sizes at odd offsets
///   mixed   drawn sizes and shapes: tiny, log-uniform, a giant among tiny ones, gaps, short lists
///   once    lists that the vendor's batch call can finish
///   link    a quarter of `bytes` to and from both kinds of host memory
///   few     one to ten blocks, between all kinds of memory
std::vector<List> draw_lists(const std::string& draw, std::uint64_t seed, std::uint64_t bytes);

}  // namespace linerate::bench
