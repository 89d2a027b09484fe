#include "device/health.hpp"

#include <algorithm>

namespace linerate::device {

void Health::observe(const Health& first, const Health& now) {
  // The first throttles do not count: they are not those of a GPU at work.
  throttles.insert(now.throttles.begin(), now.throttles.end());
  if (const auto clock = now.throttled_clock_mhz) {
    throttled_clock_mhz = std::min(*clock, throttled_clock_mhz.value_or(*clock));
  }
  other_processes = std::max({other_processes, first.other_processes, now.other_processes});
  for (const auto counter :
       {&Health::pcie_replays, &Health::corrected_ecc_errors, &Health::uncorrected_ecc_errors}) {
    const auto start = first.*counter;
    if (const auto end = now.*counter; start && end) {
      // Someone may have reset it.
      this->*counter = std::max((this->*counter).value_or(0), std::max(*start, *end) - *start);
    }
  }
}

}  // namespace linerate::device
