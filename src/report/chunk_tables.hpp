#pragma once

#include <string>
#include <vector>

#include "measure/result.hpp"

// What the table adds for rows that work in chunks. Each is empty for other rows.

namespace linerate::report {

std::string best_chunk_table(const std::vector<measure::Row>& rows);
std::string chunk_sample_tables(const std::vector<measure::Row>& rows);

}  // namespace linerate::report
