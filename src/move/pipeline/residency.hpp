#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace linerate::move {

/// A device's turn on a chunk, counted within a pass. With one device it is the chunk's number.
using Step = std::uint32_t;
using Slot = std::uint32_t;
inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

/// Which of an array's chunks lie in which of its slots on one device.
///
/// Passes scan the chunks in order, so the chunk that was used last is the one needed last, and is
/// evicted first. Alone, that rule leaves all hits in one stretch, during which the link would
/// idle. So most slots instead keep chunks that are spread evenly among the others.
class Residency {
 public:
  struct Visit {
    Slot slot = none;
    Step evicted = none;
    bool hit = false;

    /// Whether the slot's last use was in this same pass.
    [[nodiscard]] bool evicts_earlier_than(Step step) const {
      return evicted != none && evicted < step;
    }
  };

  explicit Residency(Step steps) : slot_of_(steps, none) {}

  [[nodiscard]] Slot slots() const { return static_cast<Slot>(holder_.size()); }
  /// `none` if it is empty.
  [[nodiscard]] Step holder_of(Slot slot) const { return holder_[slot]; }
  [[nodiscard]] bool holds(Step step) const { return slot_of_[step] != none; }

  /// Adds empty slots, or drops the last ones with their chunks.
  void resize(Slot slots);
  void forget(Step step);

  /// Plays out one pass. Where there are slots enough, none is reused within `depth` steps.
  std::vector<Visit> scan(Step depth);

 private:
  std::vector<Slot> slot_of_;
  std::vector<Step> holder_;
};

}  // namespace linerate::move
