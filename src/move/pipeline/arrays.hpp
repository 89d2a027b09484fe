#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <linerate/pipeline.hpp>

#include "host/units.hpp"

namespace linerate::move {

using Mode = detail::ArrayMode;

constexpr bool is_uploaded(Mode mode) {
  return mode == Mode::read_only || mode == Mode::read_write;
}
constexpr bool is_written_back(Mode mode) {
  return mode == Mode::read_write || mode == Mode::write_only;
}

struct HostArray {
  Mode mode = Mode::transient;
  std::byte* data = nullptr;
  std::uint64_t bytes = 0;
  std::uint64_t chunk_bytes = 0;
  bool cut_by_default = false;
  std::uint64_t id = 0;
  std::vector<WrittenBack> written;  ///< For each chunk, or empty if the last run wrote none.

  [[nodiscard]] std::uint64_t chunks() const { return divide_up(bytes, chunk_bytes); }
  [[nodiscard]] std::uint64_t offset_of(std::uint64_t chunk) const { return chunk * chunk_bytes; }
  [[nodiscard]] std::uint64_t length_of(std::uint64_t chunk) const {
    return std::min(chunk_bytes, bytes - offset_of(chunk));
  }
  [[nodiscard]] std::span<std::byte> memory() const { return {data, data != nullptr ? bytes : 0}; }
  [[nodiscard]] std::span<std::byte> memory_of(std::uint64_t chunk) const {
    return memory().subspan(offset_of(chunk), length_of(chunk));
  }
};

/// Throws `InvalidArgument` unless chunk i of one array goes with chunk i of the other.
void check_cut_alike(const HostArray& one, const HostArray& other);

/// The arrays of one pipeline. They stay where they are until they are removed.
class Arrays {
 public:
  // Both throw `InvalidArgument`.
  Pipeline::Array add(HostArray array, std::uint64_t value_bytes);
  HostArray& at(Pipeline::Array name);

  void remove(const HostArray& array) { by_id_.erase(array.id); }
  void forget_what_was_written();

 private:
  std::map<std::uint64_t, HostArray> by_id_;
};

}  // namespace linerate::move
