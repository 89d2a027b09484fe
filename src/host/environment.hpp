#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace linerate::host {

/// Nothing if it is not set, which is not the same as empty.
inline std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): linerate sets none
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace linerate::host
