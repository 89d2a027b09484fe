#include "measure/dispatch/children.hpp"

#include <fmt/core.h>

#include "measure/pattern.hpp"

namespace linerate::measure {

Children::Children(device::Queue& queue, std::uint64_t parents)
    : queue_(queue), counts_(queue.device().allocate(parents * sizeof(Count))), before_(parents) {
  queue.write_and_wait(counts(), before_.data());
  queue.finish();
}

// The counts are never cleared, and may wrap round.
std::uint64_t Children::take_runs(std::uint64_t each) {
  std::vector<Count> now(before_.size());
  queue_.read_and_wait(now.data(), counts());
  std::uint64_t all_runs = 0;
  for (std::size_t parent = 0; parent < now.size(); ++parent) {
    const std::uint32_t runs = now[parent].runs - before_[parent].runs;
    const std::uint32_t refusals = now[parent].refusals - before_[parent].refusals;
    if (std::uint64_t{runs} + refusals != each) {
      throw WrongData(fmt::format(
          "wrong count in one sample: {} dispatched {}, of which {} ran and {} were refused",
          now.size() > 1 ? fmt::format("parent {}", parent) : "the one parent", each, runs,
          refusals));
    }
    all_runs += runs;
  }
  before_.swap(now);
  return all_runs;
}

}  // namespace linerate::measure
