#pragma once

#include <cstdint>
#include <string_view>

#include "host/units.hpp"

// Numbers with units, as users type them. All throw `UsageError`, quoting the text.

namespace linerate::cli {

/// `4096`, `0x1000`, `4k`, `4KiB`, `1.5 GB`. At least one byte.
std::uint64_t parse_size(std::string_view text);

/// The same, except that a bare number is MiB.
std::uint64_t parse_size_in_mebibytes(std::string_view text);

/// The spellings of a size, except those that end in `B` or `bytes` alone. At least one.
std::uint64_t parse_count(std::string_view text);

/// `100ms`, `1.5 s`, `10m`; a bare number is seconds. Above zero.
Seconds parse_duration(std::string_view text);

/// `1%`, as the share 0.01.
double parse_percentage(std::string_view text);

}  // namespace linerate::cli
