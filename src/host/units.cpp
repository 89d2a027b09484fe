#include "host/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include <fmt/core.h>

namespace linerate {
namespace {

std::string format_scaled(double value, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) {
    value /= step;
  }
  return fmt::format("{} {}", format_figure(value), *unit);
}

}  // namespace

std::string format_figure(double value) {
  // The factor makes 9.996 count as the 10.0 that it rounds to.
  const double magnitude = value > 0 ? std::floor(std::log10(value * 1.0005)) : 2;
  return fmt::format("{:.{}f}", value, static_cast<int>(std::clamp(2 - magnitude, 0.0, 9.0)));
}

std::string format_duration(Seconds time) {
  return format_scaled(time.count() * 1e9, 1000, {"ns", "us", "ms", "s"});
}

std::string format_clock_time(Seconds time) {
  const double seconds = std::floor(time.count());
  if (seconds < 60) {
    return fmt::format("0:00:{:04.1f}", std::floor(10 * time.count()) / 10);
  }
  return fmt::format("{:.0f}:{:02.0f}:{:02.0f}", std::floor(seconds / 3600),
                     std::floor(std::fmod(seconds, 3600) / 60), std::fmod(seconds, 60));
}

std::string format_size(std::uint64_t bytes) {
  struct Unit {
    std::string_view name;
    std::uint64_t bytes;
  };
  static constexpr std::array<Unit, 8> units{{{"TiB", 1024 * GiB},
                                              {"TB", 1'000'000'000'000},
                                              {"GiB", GiB},
                                              {"GB", 1'000'000'000},
                                              {"MiB", MiB},
                                              {"MB", 1'000'000},
                                              {"KiB", KiB},
                                              {"kB", 1000}}};
  for (const Unit& unit : units) {
    if (bytes != 0 && bytes % unit.bytes == 0) {
      return fmt::format("{} {}", bytes / unit.bytes, unit.name);
    }
  }
  return fmt::format("{} B", bytes);
}

std::string format_amount(std::uint64_t bytes) {
  if (bytes < KiB) {
    return format_size(bytes);
  }
  return format_scaled(static_cast<double>(bytes), 1024,
                       {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

}  // namespace linerate
