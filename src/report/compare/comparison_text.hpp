#pragma once

#include <string>
#include <vector>

#include "report/compare/comparison.hpp"

// A comparison in each format, and the words that they share.

namespace linerate::report {

/// "1 regression. 1 slower, 3 unclear, 67 same."
std::string summary_of(const Comparison& comparison);

/// How far apart the intervals had to be, and why.
std::string allowance_note(const Comparison& comparison);

/// The old figure, the new one, and the change. Where there is no figure, they say so.
std::vector<std::string> figures_of(const Match& match);

/// What follows the summary, each after its one word: the regressions, the rows that fell far and
/// cannot be judged, and a fault of the new run.
std::vector<std::pair<std::string, std::string>> remarks_on(const Comparison& comparison);

std::string table(const Comparison& comparison);

measure::Json to_json(const Comparison& comparison);

/// A flat record for each row.
std::vector<measure::Json> records_of(const Comparison& comparison);

}  // namespace linerate::report
