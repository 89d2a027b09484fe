#pragma once

#include <string>

#include "host/units.hpp"
#include "measure/result.hpp"

// Results as JSON, which is how they are saved and how they leave the worker process. Reading
// throws `nlohmann::json::exception` or `InvalidArgument`.

namespace linerate::report {

using measure::Json;

inline constexpr int schema_version = 1;

Json to_json(const measure::Case& id);
Json to_json(const measure::Row& row);
Json to_json(const measure::Results& results);

/// It takes the params out of `json`.
measure::Case case_from_json(Json& json);
measure::Row row_from_json(Json json);
measure::Results results_from_json(Json json);

/// Text from a driver need not be UTF-8; stray bytes become U+FFFD. -1 gives a single line.
std::string dump(const Json& json, int indent);

/// The same for text that goes elsewhere.
std::string valid_utf8(std::string_view text);

/// Its message, without the code and of a bounded length.
std::string cause_of(const Json::exception& error);

/// Whether `value` can be a number of bytes. A file that was edited may hold anything.
inline bool is_size(const Json& value) {
  return value.is_number() && value >= 0 && value <= largest_size;
}

}  // namespace linerate::report
