#pragma once

#include <span>
#include <string>

#include "report/compare/comparison.hpp"
#include "report/compare/fleet.hpp"

// Whole pages, which load nothing. Each starts with its verdict.

namespace linerate::report::html {

/// More runs than this are shown as a fleet.
inline constexpr std::size_t most_overlaid = 6;

std::string page(std::span<const Side> runs);
std::string page(const Comparison& comparison);
std::string page(const Fleet& fleet);

}  // namespace linerate::report::html
