#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "host/units.hpp"
#include "measure/result.hpp"
#include "report/layout.hpp"

namespace linerate::report {

/// The title and text of each label.
using Labels = std::vector<std::pair<std::string, std::string>>;

/// Params say what they hold by the end of their name.
Labels labels_of(const measure::Case& id);

/// "direction h2d, chunk 1 MiB, method serial".
std::string in_one_line(const Labels& labels);

/// For a sentence, and without the device: "transfer (pinned, h2d, driver, 64 MiB)".
std::string name_of(const measure::Case& id);

/// What is within its brackets.
std::string in_short(const Labels& labels);

/// "1 row", "2 rows".
template <class Count>
std::string counted(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Lays out lines that need not all have the same labels.
std::string render(const std::vector<std::pair<Labels, Grid::Line>>& lines,
                   std::vector<std::string> figure_titles);

/// "88%", or "-" without a limit.
std::string share_of_limit_text(const measure::Row& row);

/// What is not a number stays as it is.
std::string duration_text(const measure::Json& seconds);

}  // namespace linerate::report
