#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

namespace linerate {

inline constexpr std::uint64_t KiB = 1024;
inline constexpr std::uint64_t MiB = 1024 * KiB;
inline constexpr std::uint64_t GiB = 1024 * MiB;

/// Far above any memory, and far enough below 2^64 that a few such sizes add up safely.
inline constexpr std::uint64_t largest_size = GiB * GiB;

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Neither is for negative numbers.

template <std::integral Number>
constexpr Number divide_up(Number value, std::type_identity_t<Number> divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <std::integral Number>
constexpr Number round_up(Number value, std::type_identity_t<Number> multiple) {
  return divide_up(value, multiple) * multiple;
}

/// The one conversion to GB/s: 10^9 bytes a second.
constexpr double gigabytes_per_second(double bytes, Seconds time) {
  return bytes / time.count() / 1e9;
}

/// Three significant digits or the whole part, with no exponent: "0.00123", "55.4", "3012".
std::string format_figure(double value);

/// "2.31 us", "4.84 ms".
std::string format_duration(Seconds time);

/// "1:02:03", or "0:00:02.5" within the first minute.
std::string format_clock_time(Seconds time);

/// A size without rounding: "256 MiB", "200 MB", "4099 B".
std::string format_size(std::uint64_t bytes);

/// An amount of memory, rounded: "79.2 GiB".
std::string format_amount(std::uint64_t bytes);

}  // namespace linerate
