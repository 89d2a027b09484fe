#pragma once

#include <cstdint>
#include <optional>
#include <set>

namespace linerate::device {

/// Why a GPU's clock is held down.
enum class Throttle : std::uint8_t { clock_setting, power_cap, heat, power_brake };

/// A GPU's state at one moment, or what a run has seen of it. Nothing means "not reported".
struct Health {
  std::set<Throttle> throttles;
  std::optional<unsigned> throttled_clock_mhz;
  std::optional<std::uint64_t> pcie_replays;
  std::optional<std::uint64_t> corrected_ecc_errors;
  std::optional<std::uint64_t> uncorrected_ecc_errors;
  std::optional<unsigned> other_processes;

  /// Takes in the state `now`, of a run that began with `first`. Counters become their rise, and
  /// of the rest the worst is kept.
  void observe(const Health& first, const Health& now);
};

}  // namespace linerate::device
