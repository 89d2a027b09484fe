#include "move/pipeline/residency.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace linerate::move {
namespace {

// The slots that take turns, as a multiple of the depth. With these, even a pool of a few chunks
// loses next to no hits to the chunks that are under way.
constexpr std::uint64_t turning_depths = 4;

// The slots that a scan may give to a missing chunk, best first.
class Candidates {
 public:
  explicit Candidates(Step depth) : depth_(depth) {}

  void add_empty(Slot slot) { empty_.push_back(slot); }
  /// In the order of the scan.
  void add_ahead(Slot slot) { ahead_.push_back(slot); }

  void visited(Slot slot) {
    if (!ahead_.empty() && ahead_.front() == slot) {
      ahead_.pop_front();
    }
    busy_.push_back(slot);
    if (busy_.size() >= depth_) {
      behind_.push_back(busy_.front());
      busy_.pop_front();
    }
  }

  // Losing a hit at the far end costs less than stalling at each of the next misses.
  Slot take() {
    for (std::deque<Slot>* slots : {&empty_, &behind_, &ahead_}) {
      if (!slots->empty()) {
        const Slot slot = slots->back();
        slots->pop_back();
        return slot;
      }
    }
    const Slot slot = busy_.front();
    busy_.pop_front();
    return slot;
  }

 private:
  Step depth_;
  std::deque<Slot> empty_;
  std::deque<Slot> behind_;
  std::deque<Slot> ahead_;
  std::deque<Slot> busy_;
};

}  // namespace

void Residency::resize(Slot slots) {
  for (Slot slot = slots; slot < holder_.size(); ++slot) {
    forget(holder_[slot]);
  }
  holder_.resize(slots, none);
}

void Residency::forget(Step step) {
  if (step != none && holds(step)) {
    holder_[std::exchange(slot_of_[step], none)] = none;
  }
}

std::vector<Residency::Visit> Residency::scan(Step depth) {
  const std::uint64_t steps = slot_of_.size();
  const std::uint64_t kept = slots() - std::min<std::uint64_t>(slots(), turning_depths * depth);
  const auto is_kept = [&](Step step) { return step * kept % steps < kept; };

  Candidates candidates(depth);
  for (Slot slot = slots(); slot-- > 0;) {
    if (holder_[slot] == none) {
      candidates.add_empty(slot);
    }
  }
  for (Step step = 0; step < steps; ++step) {
    if (holds(step) && !is_kept(step)) {
      candidates.add_ahead(slot_of_[step]);
    }
  }

  std::vector<Visit> visits(steps);
  for (Step step = 0; step < steps; ++step) {
    Visit& visit = visits[step];
    visit.hit = holds(step);
    visit.slot = visit.hit ? slot_of_[step] : candidates.take();
    if (!visit.hit) {
      visit.evicted = holder_[visit.slot];
      forget(visit.evicted);
      holder_[visit.slot] = step;
      slot_of_[step] = visit.slot;
    }
    if (!is_kept(step)) {
      candidates.visited(visit.slot);
    }
  }
  return visits;
}

}  // namespace linerate::move
