#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "measure/result.hpp"

// Is this number good, and if not, why? The answer depends on nothing but the results.

namespace linerate::report {

/// From the least grave to the most.
enum class Gravity : std::uint8_t { note, warn, fail };

constexpr auto names_for(Gravity /*tag*/) { return std::array{"note", "warn", "fail"}; }

struct Finding {
  Gravity level = Gravity::note;
  std::string device;   ///< Empty if it is about the host or the run.
  std::string message;  ///< What was seen, with its figures.
  std::string advice;
  measure::Json evidence = measure::Json::object();
  std::string check;  ///< The name of the check that made it.
};

/// The gravest first. Findings that the file holds are made anew, except those of unknown checks.
std::vector<Finding> find_all(const measure::Results& results);

/// `note` if nothing is wrong.
Gravity gravest_of(const std::vector<Finding>& findings);

/// "pass", "warn" or "fail".
std::string verdict_of(const std::vector<Finding>& findings);

/// The sentence that follows the verdict.
std::string summary_of(const std::vector<Finding>& findings, const measure::Results& results);

/// Whether the next finding has the same advice, which a list then gives only once.
bool repeats_advice(const std::vector<Finding>& findings,
                    std::vector<Finding>::const_iterator finding);

measure::Json to_json(const std::vector<Finding>& findings);

/// The end of the table: the verdict, and the list.
std::string findings_table(const measure::Results& results);

}  // namespace linerate::report
