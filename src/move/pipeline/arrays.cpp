#include "move/pipeline/arrays.hpp"

#include <atomic>
#include <utility>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "move/entry.hpp"

namespace linerate::move {
namespace {

// For the whole process, so that one pipeline's names mean nothing to another.
std::atomic<std::uint64_t> last_id = 0;

bool share_memory(const HostArray& one, const HostArray& other) {
  const auto address = [](const HostArray& array) {
    return device::Address{.offset = reinterpret_cast<std::uintptr_t>(array.data)};
  };
  return !one.memory().empty() && !other.memory().empty() &&
         overlap(address(one), one.bytes, address(other), other.bytes);
}

}  // namespace

void check_cut_alike(const HostArray& one, const HostArray& other) {
  const auto in_chunks = [](const HostArray& array) {
    return static_cast<long double>(array.bytes) / static_cast<long double>(array.chunk_bytes);
  };
  // Where the caller has chosen no size, equal counts may be chance.
  const bool by_default = one.cut_by_default && other.cut_by_default;
  if (by_default ? in_chunks(one) != in_chunks(other) : one.chunks() != other.chunks()) {
    throw InvalidArgument(fmt::format(
        "the arrays of a pass must be cut alike, but {} bytes in chunks of {} make {:.7g}, and {} "
        "bytes in chunks of {} make {:.7g}; give each a chunk size that holds the same elements",
        one.bytes, one.chunk_bytes, in_chunks(one), other.bytes, other.chunk_bytes,
        in_chunks(other)));
  }
}

Pipeline::Array Arrays::add(HostArray array, std::uint64_t value_bytes) {
  if (array.cut_by_default) {
    array.chunk_bytes =
        std::max<std::uint64_t>(Pipeline::default_chunk_bytes / value_bytes, 1) * value_bytes;
  }
  if (array.chunk_bytes == 0) {
    throw InvalidArgument("the chunk size is 0");
  }
  if (array.chunk_bytes % value_bytes != 0) {
    throw InvalidArgument(fmt::format("chunks of {} bytes would split values of {} bytes",
                                      array.chunk_bytes, value_bytes));
  }
  if (by_id_.size() == Pipeline::most_arrays) {
    throw InvalidArgument(fmt::format(
        "a pipeline can have {} arrays; remove those that are done with", Pipeline::most_arrays));
  }
  if (array.bytes > largest_size) {
    throw InvalidArgument(fmt::format("an array cannot have {} bytes", array.bytes));
  }
  if (array.chunks() > Pipeline::most_chunks) {
    throw InvalidArgument(fmt::format(
        "{} bytes make {} chunks of {} bytes, and an array can have {}; use larger ones",
        array.bytes, array.chunks(), array.chunk_bytes, Pipeline::most_chunks));
  }
  if (array.mode != Mode::transient) {
    check_host_side(array.data, array.bytes);
  }
  for (const auto& [id, other] : by_id_) {
    if ((is_written_back(array.mode) || is_written_back(other.mode)) &&
        share_memory(array, other)) {
      throw InvalidArgument(
          "the array overlaps a registered one, and one of them is written; remove the other "
          "first, or register the memory once as read-write");
    }
  }
  array.chunk_bytes = std::clamp<std::uint64_t>(array.bytes, 1, array.chunk_bytes);
  const std::uint64_t id = array.id = ++last_id;
  by_id_.emplace(id, std::move(array));
  return {id};
}

HostArray& Arrays::at(Pipeline::Array name) {
  const auto found = by_id_.find(name.id);
  if (found == by_id_.end()) {
    throw InvalidArgument("the array is not registered with this pipeline");
  }
  return found->second;
}

void Arrays::forget_what_was_written() {
  for (auto& [id, array] : by_id_) {
    array.written.clear();
  }
}

}  // namespace linerate::move
