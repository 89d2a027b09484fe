#pragma once

// What the contests share.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "measure/bench.hpp"
#include "scoreboard.hpp"

namespace linerate::bench {

/// What a contest is given.
struct Round {
  measure::Bench& bench;
  Scoreboard& scores;
  std::string draw;  ///< Its name, after the first word.
  std::uint64_t seed;
  std::optional<std::uint64_t> bytes;  ///< In place of its own size of large inputs.

  /// One byte, and a drawn size from each octave up to `bytes`, or else `usual`, or what fits.
  [[nodiscard]] std::vector<std::uint64_t> sizes_up_to(std::uint64_t usual) const;
};

void time_first_use(const Round& round);
void time_transfers(const Round& round);
void time_host_buffers(const Round& round);
void time_blocks(const Round& round);
void time_transposes(const Round& round);
void time_short_pipelines(const Round& round);
void time_long_pipelines(const Round& round);
void time_launches(const Round& round);

template <class Work>
Seconds time_of(const Work& work) {
  const auto start = Clock::now();
  work();
  return Clock::now() - start;
}

/// The median of `time(who)`, in seconds, for each contestant. Rounds alternate between them, so
/// that all meet the same noise.
std::vector<double> medians_of_rounds(std::size_t contestants, int rounds,
                                      const std::function<Seconds(std::size_t)>& time);

/// The same for steps that enqueue on `queue`, called back to back and timed by the host.
std::vector<double> race(device::Queue& queue, const std::vector<std::function<void()>>& steps);

}  // namespace linerate::bench
