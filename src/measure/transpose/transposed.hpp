#pragma once

#include <cstdint>

#include "measure/pattern.hpp"
#include "measure/rotation.hpp"

namespace linerate::measure {

/// What an arena holds once each of its windows, a batch of matrices without gaps that held
/// `pattern`, has been transposed. Parts must start and end on elements.
Contents transposed(const Pattern& pattern, const Rotation& rotation, std::uint64_t rows,
                    std::uint64_t cols, std::uint64_t element_bytes);

}  // namespace linerate::measure
