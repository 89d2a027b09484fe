#include "measure/rotation.hpp"

#include <mutex>

#include <fmt/core.h>

#include "measure/arena.hpp"

namespace linerate::measure {

void Rotation::verify(std::span<std::byte> part, std::uint64_t offset,
                      const Contents& contents) const {
  const Contents poison = poison_for(contents);
  std::mutex mutex;
  std::optional<Mismatch> first;
  const auto check = [&](std::span<const std::byte> run, std::uint64_t at, bool in_window) {
    if (const auto wrong = compare(in_window ? contents : poison, run, at)) {
      const std::scoped_lock lock(mutex);
      if (!first || wrong->offset < first->offset) {
        first = wrong;
      }
    }
  };
  for_each_block(part, [&](std::span<std::byte> block, std::uint64_t block_offset) {
    split(block, offset + block_offset, check);
  });
  if (first) {
    const std::uint64_t within = within_window(first->offset);
    throw WrongData(fmt::format(
        "wrong data at offset {}{}: expected {:#04x}, found {:#04x}", within,
        within < written_bytes_ ? "" : ", past the end of the destination",
        std::to_integer<unsigned>(first->expected), std::to_integer<unsigned>(first->found)));
  }
}

}  // namespace linerate::measure
