#include "report/csv.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "report/device_json.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"

namespace linerate::report {
namespace {

std::string cell(const Json& value) {
  std::string text = plain(value);
  // A spreadsheet would run text that starts like a formula.
  const std::size_t first = text.find_first_not_of(' ');
  if (!value.is_number() && first != std::string::npos &&
      text.find_first_of("=+-@\t\r\n") == first) {
    text.insert(0, "'");
  }
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
    return text;
  }
  std::string quoted = "\"";
  for (const char c : text) {
    quoted.append(c == '"' ? 2 : 1, c);
  }
  return quoted + '"';
}

// A record with samples has a line for each, so that any line can be read by itself.
template <class Visit>
void for_each_line(const std::vector<Json>& records, const Visit& visit) {
  for (Json record : records) {
    const Json samples = record.value(measure::chunk_samples_field, Json());
    record.erase(measure::chunk_samples_field);
    if (samples.empty()) {
      visit(record);
    }
    for (const Json& sample : samples) {
      Json line = record;
      for (const auto& [key, value] : sample.items()) {
        line["sample_" + key] = value;
      }
      visit(line);
    }
  }
}

// A key that only some records have goes right after the key that it follows there.
std::vector<std::string> columns_of(const std::vector<Json>& records) {
  std::vector<std::string> columns;
  std::set<std::string> known;
  for_each_line(records, [&](const Json& record) {
    std::string previous;
    for (const auto& [key, value] : record.items()) {
      if (known.insert(key).second) {
        const auto after = std::ranges::find(columns, previous);
        columns.insert(after == columns.end() ? after : after + 1, key);
      }
      previous = key;
    }
  });
  return columns;
}

}  // namespace

std::string csv(const std::vector<Json>& records) {
  const std::vector<std::string> columns = columns_of(records);
  std::vector<std::string> cells(columns.size());
  std::string text;
  const auto add_line = [&](const auto& value_in) {
    std::ranges::transform(columns, cells.begin(),
                           [&](const std::string& column) { return cell(value_in(column)); });
    text += fmt::format("{}\n", fmt::join(cells, ","));
  };
  add_line([](const std::string& column) { return Json(column); });
  for_each_line(records, [&](const Json& record) {
    add_line([&](const std::string& column) { return record.value(column, Json()); });
  });
  return text;
}

std::vector<Json> row_records(const measure::Results& results) {
  std::vector<Json> records;
  for (const measure::Row& row : results.rows) {
    Json record{{"host", results.host.value("name", Json())}};
    const Json fields = to_json(row);
    for (const auto& [key, value] : fields.items()) {
      if (key == "params") {
        record.update(value);
      } else if (key == "interval") {
        record["interval_low"] = value.is_null() ? value : value[0];
        record["interval_high"] = value.is_null() ? value : value[1];
      } else if (key != "history") {
        record[key] = value;
      }
    }
    record["complete"] = results.complete;
    records.push_back(std::move(record));
  }
  return records;
}

std::vector<Json> device_records(const measure::Results& results) {
  std::vector<Json> records;
  for (const device::Info& info : results.devices) {
    Json record = to_json(info);
    const Json link = record["link"];
    record.erase("link");
    for (const auto& [key, value] : link.items()) {
      record["link_" + key] = value;
    }
    records.push_back(std::move(record));
  }
  return records;
}

}  // namespace linerate::report
