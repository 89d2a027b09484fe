#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <linerate/error.hpp>

#include "measure/result.hpp"

// How enumerations are spelled in results, each in the order of its values.

namespace linerate::report {

constexpr auto names_for(measure::Status /*tag*/) { return std::array{"ok", "skipped", "failed"}; }

constexpr auto names_for(device::Kind /*tag*/) { return std::array{"gpu", "cpu", "accelerator"}; }

constexpr auto names_for(device::LinkKind /*tag*/) {
  return std::array{"unknown", "shared-memory", "pcie", "chip-to-chip"};
}

constexpr auto names_for(device::Ability /*tag*/) {
  return std::array{"shares-host-memory", "kernel-reaches-host", "register-host",  "write-combine",
                    "map-buffers",        "overlap-launches",    "device-enqueue", "launch-modes"};
}

constexpr auto names_for(device::Throttle /*tag*/) {
  return std::array{"clock-setting", "power-cap", "heat", "power-brake"};
}

template <class Enum>
std::string name_of(Enum value) {
  return names_for(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
std::optional<Enum> find_named(std::string_view name) {
  constexpr auto names = names_for(Enum{});
  const auto found = std::ranges::find(names, name);
  return found != names.end() ? std::optional(static_cast<Enum>(found - names.begin()))
                              : std::nullopt;
}

template <class Enum>
Enum value_named(std::string_view name) {
  if (const auto value = find_named<Enum>(name)) {
    return *value;
  }
  throw InvalidArgument(
      fmt::format("'{}' is not one of {}", name, fmt::join(names_for(Enum{}), ", ")));
}

}  // namespace linerate::report
