#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "move/pipeline/arrays.hpp"
#include "move/pipeline/convoy.hpp"
#include "move/pipeline/pool.hpp"
#include "move/pipeline/residency.hpp"
#include "move/pipeline/shares.hpp"

namespace linerate::move {

/// Devices take the chunks in turn, so a chunk always comes back to the one that may have it.
struct Turn {
  std::uint32_t device = 0;
  std::uint32_t devices = 1;

  [[nodiscard]] Step steps_of(std::uint64_t chunks) const {
    return static_cast<Step>((chunks + devices - 1 - device) / devices);
  }
  [[nodiscard]] std::uint32_t chunk_at(Step step) const { return step * devices + device; }
};

/// An array as a pass names it.
struct Use {
  HostArray* array = nullptr;
  bool last = false;  ///< No later pass of the run names it.
};

/// Where an array's chunks lie during a pass.
struct Placement {
  HostArray* array = nullptr;
  const Slots* slots = nullptr;  ///< Null if the device works on the array itself.
  std::vector<Residency::Visit> visits;
};

/// All that a pass does on one device, besides its stages.
struct Schedule {
  std::vector<Placement> placements;  ///< For each use.
  std::vector<Transfer> uploads;
  std::vector<Transfer> write_backs;
  Step depth = none;  ///< The fewest steps between two uses of a slot that has transfers.
};

/// The chunks that lie on one device. It changes only between passes, while the device is idle.
class Cache {
 public:
  /// Writes chunks back, and waits.
  using Flush = std::function<void(std::vector<Transfer>)>;

  Cache(Turn turn, std::uint64_t pool_bytes, bool always_copy)
      : turn_(turn), pool_(pool_bytes), always_copy_(always_copy) {}

  [[nodiscard]] Turn turn() const { return turn_; }

  /// Makes room for pass `index` of a run, and takes on the state that it leaves. Dirty chunks that
  /// must go before the pass has come to them go through `flush`.
  Schedule schedule(std::span<const Use> uses, std::uint32_t index, const device::Device& device,
                    const Flush& flush, CacheStatistics& statistics);

  /// Drops the chunks from `first` up to `end`, which are clean between runs.
  void invalidate(const HostArray& array, std::uint64_t first, std::uint64_t end);
  void remove(const HostArray& array);
  /// Frees everything, dirty or not.
  void clear();

 private:
  struct Entry {
    HostArray* array;
    Residency residency;
    Slots slots{};
    std::uint64_t last_scan = 0;
    /// A pass dirties all of an array's chunks, so one number serves: the passes that they have
    /// been through, or 0 if they are clean.
    std::uint32_t dirty = 0;
    // For the present pass.
    Slot depth = 0;
    Slot wanted = 0;
    bool pinned = false;
  };

  Entry& entry_for(const Use& use, const device::Device& device);
  [[nodiscard]] std::vector<Claim> claims() const;
  void make_room(const device::Device& device, const Flush& flush, CacheStatistics& statistics);
  [[nodiscard]] Transfer transfer_of(const Entry& entry, Step step, Slot slot) const;
  Placement scan(Entry& entry, bool last, std::uint32_t index, Schedule& schedule,
                 std::vector<Transfer>& early) const;

  Turn turn_;
  Pool pool_;
  bool always_copy_;
  std::uint64_t scans_ = 0;
  std::map<std::uint64_t, Entry> entries_;  // By the array's id.
};

}  // namespace linerate::move
