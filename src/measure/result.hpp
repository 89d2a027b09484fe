#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <linerate/stage.hpp>
#include <nlohmann/json.hpp>

#include "device/bus.hpp"
#include "device/info.hpp"

namespace linerate::measure {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// What identifies a row within a file.
struct Case {
  std::string benchmark;
  std::string method;
  std::string device;
  Json params = Json::object();
  /// The devices that it runs on, as positions among the selected ones. Files do not hold them.
  std::vector<std::size_t> seats;
};

/// The `device` of a row that totals several.
inline constexpr const char* all_devices = "all";

/// Some consecutive rounds of a row that is measured again and again. Times count from the start of
/// the run.
struct Period {
  double from_seconds = 0;
  double to_seconds = 0;
  std::uint64_t rounds = 0;
  double mean = 0;
  double worst = 0;
  double worst_seconds = 0;
};

/// What a benchmark found for one row.
struct Figure {
  double value = 0;
  std::optional<std::array<double, 2>> interval;
  std::uint64_t samples = 0;
  std::optional<double> limit;
  Json extras = Json::object();    ///< Further fields of the row.
  std::vector<Activity> timeline;  ///< For a trace. Result files do not hold it.
  std::string wrong;               ///< Fails this row alone, among those of one case.
  std::vector<Period> history;     ///< Under `--duration`.
};

/// The field that holds a list with an object for each chunk.
inline constexpr const char* chunk_samples_field = "chunk_samples";

enum class Status : std::uint8_t { ok, skipped, failed };

struct Row {
  Case id;
  Status status = Status::ok;
  std::string reason;
  bool verified = false;
  std::string unit;
  std::string counts;
  std::string better;
  Figure figure;  ///< Meaningful only if the status is `ok`.

  [[nodiscard]] bool is_ok() const { return status == Status::ok; }
  /// Whether its benchmark is one of what devices do together.
  [[nodiscard]] bool spans_devices() const {
    return id.benchmark == "concurrent" || id.benchmark == "peer";
  }
  /// Both are null if the row has no such field.
  [[nodiscard]] const Json& extra(const char* field) const;
  [[nodiscard]] const Json& param(const char* name) const;
  /// A figure of this row's kind, turned so that more is better.
  [[nodiscard]] double speed_of(double value) const {
    return better == "lower" ? 1 / value : value;
  }
  /// The interval, or the value alone if there is none. An interval that does not hold the value,
  /// as when someone has typed in the figure that they expect, is moved there.
  [[nodiscard]] std::array<double, 2> bounds() const;
};

/// The part that one of several ranks on a host has taken.
struct Share {
  unsigned rank = 0;
  unsigned ranks_on_host = 0;
  std::vector<std::string> left_to_others;  ///< Devices that it saw.
  unsigned silent_ranks = 0;
};

struct Results {
  std::string version;
  bool complete = true;
  Json host = Json::object();
  std::vector<device::Info> devices;
  Json findings = Json::array();  ///< As a file had them. `report::find_all` gives today's.
  std::vector<Row> rows;
  std::map<std::string, std::string> broken_backends;  ///< With what each answered.
  std::optional<device::Bus> bus;                      ///< If every GPU was asked for.
  std::optional<device::Link> expected_link;
  std::optional<Share> share;
  Json extras = Json::object();  ///< Further fields of the file.

  /// Empty if the file has none.
  [[nodiscard]] std::string host_name() const;
  /// Null if there is none.
  [[nodiscard]] const device::Info* device(const std::string& id) const;
  /// Whether other ranks took all of the devices.
  [[nodiscard]] bool had_no_share() const { return share && devices.empty(); }
  /// Whether it is what `linerate devices` gives.
  [[nodiscard]] bool lists_devices() const { return rows.empty() && !extras.contains("sampling"); }
};

}  // namespace linerate::measure
