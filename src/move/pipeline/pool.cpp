#include "move/pipeline/pool.hpp"

#include <algorithm>
#include <utility>

namespace linerate::move {
namespace {

// Few enough to allocate quickly, and an array that has to make room loses little more than it
// must.
constexpr std::uint64_t slabs_in_pool = 8;
// OpenCL may refuse a buffer of more than a quarter of the device.
constexpr std::uint64_t largest_slab = 1 * GiB;

}  // namespace

Slot Slots::count_within(Slot most) const {
  Slot left = count();
  for (auto slab = slabs_.rbegin(); left > most; ++slab) {
    left -= static_cast<Slot>(slab->slots.size());
  }
  return left;
}

void Slots::add(Slab slab) {
  for (const auto& slot : slabs_.emplace_back(std::move(slab)).slots) {
    spans_.push_back(slot->span());
  }
}

Slab Slots::drop_last() {
  Slab slab = std::move(slabs_.back());
  slabs_.pop_back();
  spans_.resize(spans_.size() - slab.slots.size());
  return slab;
}

void Pool::shrink(Slots& slots, Slot most) {
  while (slots.count() > most) {
    spares_.push_back(slots.drop_last());
  }
}

void Pool::reuse(Slots& slots, std::uint64_t slot_bytes, Slot count) {
  for (std::size_t at = spares_.size(); at-- > 0;) {
    if (spares_[at].slot_bytes == slot_bytes && slots.count() + spares_[at].slots.size() <= count) {
      std::swap(spares_[at], spares_.back());
      slots.add(std::move(spares_.back()));
      spares_.pop_back();
    }
  }
}

void Pool::grow(Slots& slots, std::uint64_t slot_bytes, Slot count, const device::Device& device) {
  const std::uint64_t stride = round_up(slot_bytes, device.traits().alignment);
  while (slots.count() < count) {
    free_spares();
    const std::uint64_t cut = std::clamp<std::uint64_t>(
        std::min(bytes_ / slabs_in_pool, largest_slab) / stride, 1, count - slots.count());
    Slab slab{.slot_bytes = slot_bytes, .memory = device.allocate((cut - 1) * stride + slot_bytes)};
    for (std::uint64_t slot = 0; slot < cut; ++slot) {
      slab.slots.push_back(slab.memory->part(slot * stride, slot_bytes));
    }
    slots.add(std::move(slab));
  }
}

}  // namespace linerate::move
