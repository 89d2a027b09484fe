#pragma once

#include <string>
#include <vector>

#include "report/compare/fleet.hpp"

// A fleet in each format, and the words that they share.

namespace linerate::report {

/// "12 files from 12 hosts. 2 hosts are odd. 1 file is unreadable or incomplete."
std::string summary_of(const Fleet& fleet);

/// "node7, GPU 0000:17:00.0 (cuda:2)".
std::string name_of(const Suspect& suspect);

/// "NVIDIA H100 80GB HBM3 (cuda): 96 devices on 12 hosts".
std::string describe(const Model& model);

std::string table(const Fleet& fleet);

measure::Json to_json(const Fleet& fleet);

/// A flat record for each reason of each suspect, and for each other problem.
std::vector<measure::Json> records_of(const Fleet& fleet);

}  // namespace linerate::report
