#pragma once

// The worker process's side of a `Worker`, and the only part of the tool that loads drivers.

#include <functional>
#include <string>
#include <vector>

#include "cli/plan.hpp"
#include "measure/topology.hpp"

namespace linerate::cli {

/// Gives a function that answers each request, a line of JSON, with another. It refers to both
/// arguments.
std::function<std::string(const std::string&)> start_service(const measure::Topology& topology,
                                                             const Plan& plan);

/// A row's timeline as the answers have it. Result files leave it out.
std::vector<Activity> timeline_from_json(const measure::Json& list);

}  // namespace linerate::cli
