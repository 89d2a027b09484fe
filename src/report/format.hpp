#pragma once

#include <span>
#include <string>
#include <string_view>

#include "measure/result.hpp"

namespace linerate::report {

struct Format {
  std::string_view name;
  std::string_view extension;
  bool takes_several_runs;
  std::string (*render)(std::span<const measure::Results> runs);
};

/// The first is the default.
std::span<const Format> formats();

/// It shows what only a run that was asked for it has, so `--format` does not offer it.
const Format& trace_format();

}  // namespace linerate::report
