#include "report/compare/row_keys.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "report/layout.hpp"

namespace linerate::report {
namespace {

using measure::Json;
using measure::Row;

std::string text_of(const Json& value) {
  return value.is_number() ? fmt::to_string(value.get<double>()) : plain(value);
}

std::string sorted(std::vector<std::string> parts) {
  std::ranges::sort(parts);
  return fmt::to_string(fmt::join(parts, "|"));
}

// A `set` names devices by their position in the selection. Its transfers' own rows say who they
// are.
std::map<std::string, std::string> members_of_sets(const std::vector<Row>& rows,
                                                   const DeviceNames& names) {
  std::map<std::string, std::map<std::string, std::string>> by_index;
  for (const Row& row : rows) {
    if (row.param("set").is_string() && row.id.device != measure::all_devices) {
      by_index[row.param("set")][text_of(row.param("index"))] =
          fmt::format("{} {} {} {}", names(row.id.device, row), text_of(row.param("direction")),
                      text_of(row.param("memory")), text_of(row.param("bytes")));
    }
  }
  std::map<std::string, std::string> members;
  for (const auto& [set, transfers] : by_index) {
    std::vector<std::string> parts(transfers.size());
    std::ranges::transform(transfers, parts.begin(), [](const auto& one) { return one.second; });
    members[set] = fmt::format("{:x}", std::hash<std::string>{}(sorted(std::move(parts))));
  }
  return members;
}

std::string key_of(const Row& row, const DeviceNames& names,
                   std::map<std::string, std::string>& sets) {
  std::string device = names(row.id.device, row);
  std::string peer = row.param("peer").is_string() ? names(row.param("peer"), row) : "";
  std::string part = text_of(row.param("part"));
  // A duplex pair has its rows under whichever device came first.
  if (row.param("pattern") == "duplex" && peer < device) {
    std::swap(device, peer);
    if (part != "sum") {
      part = part == "to-peer" ? "from-peer" : "to-peer";
    }
  }
  std::vector<std::string> params;
  for (const auto& [name, value] : row.id.params.get_ref<const Json::object_t&>()) {
    if (name == "set" && value.is_string()) {
      params.push_back(sets.try_emplace(value, value).first->second);
    } else if (name == "peer" || name == "part") {
      params.push_back(name + '=' + (name == "peer" ? peer : part));
    } else if (name != "index" || !row.param("set").is_string()) {
      params.push_back(name + '=' + text_of(value));
    }
  }
  return fmt::format("{}|{}|{}|{}|{}", device, row.id.benchmark, row.id.method, row.unit,
                     sorted(std::move(params)));
}

}  // namespace

std::vector<std::string> row_keys(const std::vector<Row>& rows, const DeviceNames& names) {
  std::map<std::string, std::string> sets = members_of_sets(rows, names);
  std::vector<std::string> keys(rows.size());
  std::ranges::transform(rows, keys.begin(),
                         [&](const Row& row) { return key_of(row, names, sets); });
  return keys;
}

}  // namespace linerate::report
