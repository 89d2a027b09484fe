#pragma once

#include <string>

#include "host/units.hpp"
#include "measure/result.hpp"

// Check-ups that were saved on real machines, and ways to edit faults into them.
//
//   h100.json             a healthy H100
//   h100-busy-*.json      two runs in a row on another, while other guests loaded its host
//   h100-schema1.json     as the first release of schema 1 wrote it. It must stay unchanged.

namespace linerate::test {

std::string recorded_path(const std::string& name);

measure::Results recorded(const std::string& name = "h100.json");

/// The last row of that kind, and so the largest. `params` need not be all of its params.
measure::Row& row_in(measure::Results& results, const std::string& benchmark,
                     const std::string& method,
                     const measure::Json& params = measure::Json::object(),
                     const std::string& device = "cuda:0");

/// The pinned transfer of 64 MiB by the driver.
measure::Row& link_row(measure::Results& results, const std::string& direction,
                       const std::string& device = "cuda:0");

/// Multiplies its value and interval.
void scale(measure::Row& row, double factor);

void fail(measure::Row& row, const std::string& reason);

/// A node of that many copies of the recorded H100, with a `peer` row for each ordered pair.
measure::Results node_of(unsigned gpus, const std::string& name = "node");

/// The address that `node_of` gives a GPU.
std::string address_of(unsigned gpu);

/// What `--format` gives.
std::string render(std::string_view format, const measure::Results& results);

}  // namespace linerate::test
