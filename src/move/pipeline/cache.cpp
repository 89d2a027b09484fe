#include "move/pipeline/cache.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace linerate::move {

Schedule Cache::schedule(std::span<const Use> uses, std::uint32_t index,
                         const device::Device& device, const Flush& flush,
                         CacheStatistics& statistics) {
  std::erase_if(entries_, [](const auto& entry) { return entry.second.slots.count() == 0; });
  for (auto& [id, entry] : entries_) {
    entry.depth = entry.wanted = 0;
  }
  std::vector<Entry*> named;
  for (const Use& use : uses) {
    const bool in_place =
        use.array->mode != Mode::transient && !always_copy_ && device.shares(use.array->memory());
    named.push_back(in_place ? nullptr : &entry_for(use, device));
  }
  make_room(device, flush, statistics);

  ++scans_;
  Schedule schedule;
  std::vector<Transfer> early;
  for (std::size_t at = 0; at < uses.size(); ++at) {
    if (Entry* entry = named[at]) {
      entry->last_scan = scans_;
      schedule.placements.push_back(scan(*entry, uses[at].last, index, schedule, early));
    } else {
      schedule.placements.push_back({.array = uses[at].array});
    }
  }
  std::ranges::stable_sort(schedule.uploads, {}, &Transfer::step);
  std::ranges::stable_sort(schedule.write_backs, {}, &Transfer::step);
  flush(std::move(early));
  return schedule;
}

Cache::Entry& Cache::entry_for(const Use& use, const device::Device& device) {
  HostArray& array = *use.array;
  const Step steps = turn_.steps_of(array.chunks());
  if (!entries_.contains(array.id)) {
    entries_.emplace(array.id, Entry{.array = &array, .residency = Residency(steps)});
  }
  Entry& entry = entries_.at(array.id);
  entry.depth = depth_for(array.mode, array.chunk_bytes, steps);
  // Keeping a write-only chunk pays only if a later pass will overwrite it there.
  const bool worth_keeping = is_uploaded(array.mode) || (is_written_back(array.mode) && !use.last);
  entry.wanted = worth_keeping ? steps : entry.depth;
  entry.dirty = array.mode == Mode::write_only ? 0 : entry.dirty;  // It is about to be overwritten.
  entry.pinned = !array.memory().empty() && device.pinned_prefix(array.memory()) == array.bytes;
  return entry;
}

std::vector<Claim> Cache::claims() const {
  std::optional<std::uint64_t> previous_scan;  // The oldest among the arrays of this pass.
  for (const auto& [id, entry] : entries_) {
    if (entry.depth > 0 && entry.last_scan > 0) {
      previous_scan = std::min(previous_scan.value_or(scans_), entry.last_scan);
    }
  }
  std::vector<Claim> claims;
  claims.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) {
    claims.push_back({.chunk_bytes = entry.array->chunk_bytes,
                      .held = entry.slots.count(),
                      .depth = entry.depth,
                      .wanted = entry.wanted,
                      .uploaded = is_uploaded(entry.array->mode),
                      .stale = entry.last_scan < previous_scan.value_or(0)});
  }
  return claims;
}

void Cache::make_room(const device::Device& device, const Flush& flush,
                      CacheStatistics& statistics) {
  const std::vector<Slot> shares = share_out(pool_.bytes(), device.traits().alignment, claims());
  const auto for_each_share = [&](const auto& act) {
    auto share = shares.begin();
    for (auto& [id, entry] : entries_) {
      act(entry, *share++);
    }
  };

  std::vector<Transfer> dirty;
  for_each_share([&](Entry& entry, Slot share) {
    const Slot kept = entry.slots.count_within(share);
    for (Slot slot = kept; slot < entry.slots.count(); ++slot) {
      if (const Step step = entry.residency.holder_of(slot); step != none) {
        statistics.evictions += entry.array->mode != Mode::transient ? 1 : 0;
        if (entry.dirty > 0) {
          dirty.push_back(transfer_of(entry, step, slot));
        }
      }
    }
    entry.residency.resize(kept);
  });
  flush(std::move(dirty));

  // Memory is let go before any is taken, so that the budget holds at every moment.
  for_each_share([&](Entry& entry, Slot share) { pool_.shrink(entry.slots, share); });
  for_each_share([&](Entry& entry, Slot share) {
    pool_.reuse(entry.slots, entry.array->chunk_bytes, std::min(share, entry.wanted));
  });
  for_each_share([&](Entry& entry, Slot share) {
    pool_.grow(entry.slots, entry.array->chunk_bytes, std::min(share, entry.wanted), device);
    entry.residency.resize(entry.slots.count());
  });
}

Transfer Cache::transfer_of(const Entry& entry, Step step, Slot slot) const {
  const std::uint32_t chunk = turn_.chunk_at(step);
  return {.array = entry.array,
          .slot = entry.slots[slot].subspan(0, entry.array->length_of(chunk)),
          .chunk = chunk,
          .step = step,
          .passes = entry.dirty,
          .pinned = entry.pinned};
}

Placement Cache::scan(Entry& entry, bool last, std::uint32_t index, Schedule& schedule,
                      std::vector<Transfer>& early) const {
  const Mode mode = entry.array->mode;
  Placement placement{entry.array, &entry.slots, entry.residency.scan(entry.depth)};
  for (Step step = 0; step < placement.visits.size(); ++step) {
    const auto [slot, evicted, hit] = placement.visits[step];
    const bool waits = placement.visits[step].evicts_earlier_than(step);
    if (evicted != none && !waits && entry.dirty > 0) {
      early.push_back(transfer_of(entry, evicted, slot));
    }
    if (is_uploaded(mode) && !hit) {
      schedule.uploads.push_back(transfer_of(entry, step, slot));
      schedule.uploads.back().after = waits ? evicted : none;
    }
    // A chunk that will be evicted leaves straight after its kernels, and is gone when needed.
    if (is_written_back(mode) && (last || !entry.residency.holds(step))) {
      schedule.write_backs.push_back(transfer_of(entry, step, slot));
      schedule.write_backs.back().after = step;
      schedule.write_backs.back().passes = index + 1;
    }
  }
  if (mode != Mode::transient) {
    schedule.depth = std::min({schedule.depth, entry.depth, entry.slots.count()});
  }
  entry.dirty = is_written_back(mode) && !last ? index + 1 : 0;
  return placement;
}

void Cache::invalidate(const HostArray& array, std::uint64_t first, std::uint64_t end) {
  if (const auto found = entries_.find(array.id); found != entries_.end()) {
    for (Step step = turn_.steps_of(first); step < turn_.steps_of(end); ++step) {
      found->second.residency.forget(step);
    }
  }
}

void Cache::remove(const HostArray& array) {
  if (auto entry = entries_.extract(array.id)) {
    pool_.shrink(entry.mapped().slots, 0);
  }
}

void Cache::clear() {
  entries_.clear();
  pool_.free_spares();
}

}  // namespace linerate::move
