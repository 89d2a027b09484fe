#include "measure/stream/source.hpp"

#include <algorithm>

#include "measure/requirements.hpp"

namespace linerate::measure {
namespace {

// A read-only source beyond this is never owned, so that all large streams have the same one.
constexpr std::uint64_t largest_owned = 4 * GiB;
constexpr std::uint64_t shortest_period = 256 * MiB;
constexpr std::uint64_t caches_in_period = 4;

}  // namespace

StreamSource::StreamSource(Bench& bench, const StreamShape& shape, std::uint64_t room)
    : pattern_(fresh_pattern()), rotation_(shape.bytes, 1) {
  const std::uint64_t period = RepeatedFile::period_for(
      std::max(shortest_period, caches_in_period * bench.cache_bytes()), shape.chunk_bytes);
  if (!shape.round_trip && !shape.pinned && shape.may_repeat &&
      shape.bytes > std::max(period, std::min(largest_owned, room))) {
    require_room(RepeatedFile::cost(shape.bytes, period), room, "on the host");
    memory_ = file_.emplace(shape.bytes, period, bench.info().numa_node).bytes();
    period_ = period;
  } else {
    const std::uint64_t wanted =
        windows_to_defeat(bench.cache_bytes(), {.window_bytes = shape.bytes});
    rotation_ = {shape.bytes, windows_within(wanted, shape.bytes, 1, room, "on the host")};
    const HostPlacement placement =
        placement_of(shape.pinned ? "pinned" : "pageable", bench.info());
    memory_ = arena_.emplace(bench.device(), placement, rotation_.arena_bytes()).for_host();
    period_ = memory_.size();
  }
  generations_.resize(rotation_.windows());
  fill_first(period_);
}

// Each call stays within one window or one gap.
Contents StreamSource::contents() const {
  return [this](std::span<std::byte> part, std::uint64_t offset) {
    pattern_.fill(part, offset);
    const bool in_gap = rotation_.within_window(offset) >= rotation_.window_bytes();
    const std::byte mask{in_gap ? std::uint8_t{0} : generations_[rotation_.window_at(offset)]};
    for (std::byte& byte : part) {
      byte ^= mask;
    }
  };
}

void StreamSource::fill_first(std::uint64_t bytes) {
  const Contents data = contents();
  const Contents poison = Poison{data};
  for_each_block(memory_.first(bytes), [&](std::span<std::byte> block, std::uint64_t offset) {
    rotation_.split(block, offset, [&](std::span<std::byte> run, std::uint64_t at, bool in_window) {
      (in_window ? data : poison)(run, at);
    });
  });
}

StreamSource::Window StreamSource::next(std::uint64_t rewrites) {
  const std::uint64_t offset = rotation_.next();
  std::uint8_t& generation = generations_[rotation_.window_at(offset)];
  const Window window{memory_.subspan(offset, rotation_.window_bytes()), offset, generation,
                      rewrites};
  generation = window.generation_after(rewrites);
  return window;
}

void StreamSource::renew() {
  rotation_.rewind();
  ++generations_.front();
  fill_first(std::min(period_, rotation_.window_bytes()));
}

void StreamSource::verify() const {
  rotation_.verify(memory_.first(rotation_.visited_bytes()), 0, contents());
}

}  // namespace linerate::measure
