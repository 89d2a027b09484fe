#pragma once

#include <span>

#include "report/compare/comparison.hpp"
#include "report/html/markup.hpp"

namespace linerate::report::html {

/// The pictures of each device, with the runs laid over each other, and then those of what devices
/// do together.
Markup pictures_of(std::span<const Side> runs);

}  // namespace linerate::report::html
