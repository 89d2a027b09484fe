#pragma once

#include <span>

#include <linerate/stage.hpp>

#include "measure/result.hpp"
#include "measure/stream/shape.hpp"

namespace linerate::measure {

/// An object for each chunk of each pass, in order, with the time that each kind of work was under
/// way for it.
Json chunk_samples(const StreamShape& shape, std::span<const Activity> timeline);

}  // namespace linerate::measure
