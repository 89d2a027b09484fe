#include "report/json.hpp"

#include "report/contention.hpp"
#include "report/device_json.hpp"
#include "report/fields.hpp"
#include "report/findings/findings.hpp"
#include "report/levels.hpp"
#include "report/names.hpp"
#include "report/sweeps.hpp"
#include "report/trends.hpp"

namespace linerate::report {

using measure::Period;

template <>
inline constexpr auto fields_of<Period> =
    std::tuple{field("from_seconds", &Period::from_seconds),
               field("to_seconds", &Period::to_seconds),
               field("rounds", &Period::rounds),
               field("mean", &Period::mean),
               field("worst", &Period::worst),
               field("worst_seconds", &Period::worst_seconds)};

namespace {

using measure::or_null;
using measure::Status;

template <class Value>
std::optional<Value> optional_field(const Json& json, const char* key) {
  const auto found = json.find(key);
  return found == json.end() || found->is_null() ? std::nullopt
                                                 : std::optional(found->template get<Value>());
}

Json sweep_to_json(const Sweep& sweep, bool with_fixed_cost) {
  Json json = to_json(sweep.id);
  if (with_fixed_cost) {
    json["fixed_seconds"] = sweep.fixed_cost ? Json(sweep.fixed_cost->count()) : Json();
  }
  json["peak"] = sweep.peak;
  json["peak_bytes"] = sweep.peak_bytes;
  json["near_peak_bytes"] = sweep.near_peak_bytes;
  return json;
}

// What is left of `json` without the fields that `standard` has.
Json fields_beyond(const Json& standard, Json json) {
  Json extras = Json::object();
  auto& kept = extras.get_ref<Json::object_t&>();
  kept.reserve(json.size());  // Growing would copy the values.
  for (auto& [key, value] : json.get_ref<Json::object_t&>()) {
    if (!standard.contains(key)) {
      kept.emplace(key, std::move(value));
    }
  }
  return extras;
}

Json take_field(Json& json, const char* key, Json::value_t type) {
  Json field = std::move(json.at(key));
  if (field.type() != type) {
    throw InvalidArgument(fmt::format("\"{}\" must be an {}", key, Json(type).type_name()));
  }
  return field;
}

// What follows from the rows, for scripts. It is never read back.
void add_summaries(Json& json, const measure::Results& results) {
  for (const char* list : {"sweeps", "chunk_sweeps", "memory_levels", "contention", "trends"}) {
    json[list] = Json::array();
  }
  for (const Sweep& sweep : summarise_sweeps(results.rows)) {
    json["sweeps"].push_back(sweep_to_json(sweep, true));
  }
  for (const Sweep& sweep : summarise_sweeps(results.rows, "chunk_bytes")) {
    json["chunk_sweeps"].push_back(sweep_to_json(sweep, false));
  }
  for (const Level& level : find_levels(results.rows, results.devices)) {
    json["memory_levels"].push_back({{"device", level.device},
                                     {"name", level.name},
                                     {"from_bytes", level.from_bytes},
                                     {"to_bytes", level.to_bytes},
                                     {"latency_ns", level.nanoseconds}});
  }
  for (const Contention& pair : find_contention(results.rows)) {
    json["contention"].push_back({{"device", pair.device},
                                  {"peer", pair.peer},
                                  {"direction", pair.direction},
                                  {"share_of_alone", pair.share_of_alone},
                                  {"slowed", pair.is_slowed()}});
  }
  for (const Trend& trend : find_trends(results.rows)) {
    json["trends"].push_back(to_json(trend));
  }
}

}  // namespace

Json to_json(const measure::Case& id) {
  return {{"benchmark", id.benchmark},
          {"method", id.method},
          {"device", id.device},
          {"params", id.params}};
}

Json to_json(const measure::Row& row) {
  const bool ok = row.status == Status::ok;
  Json json = to_json(row.id);
  json.update({{"status", name_of(row.status)},
               {"reason", ok ? Json() : Json(row.reason)},
               {"verified", row.verified},
               {"value", ok ? Json(row.figure.value) : Json()},
               {"unit", row.unit},
               {"counts", row.counts},
               {"better", row.better},
               {"interval", or_null(row.figure.interval)},
               {"samples", row.figure.samples},
               {"limit", or_null(row.figure.limit)}});
  json.update(row.figure.extras);
  if (!row.figure.history.empty()) {
    json["history"] = encode(row.figure.history);
  }
  return json;
}

Json to_json(const measure::Results& results) {
  const std::vector<Finding> findings = find_all(results);
  Json json{{"schema", schema_version},
            {"linerate", results.version},
            {"complete", results.complete},
            {"verdict", verdict_of(findings)},
            {"host", results.host},
            {"devices", Json::array()},
            {"findings", to_json(findings)},
            {"results", Json::array()},
            {"broken_backends", results.broken_backends},
            {"bus", results.bus ? to_json(*results.bus) : Json()},
            {"expected_link", nullptr},
            {"share", nullptr}};
  if (const auto& link = results.expected_link) {
    json["expected_link"] = {{"generation", link->generation}, {"width", link->width}};
  }
  if (const auto& share = results.share) {
    json["share"] = {{"rank", share->rank},
                     {"ranks_on_host", share->ranks_on_host},
                     {"left_to_others", share->left_to_others},
                     {"silent_ranks", share->silent_ranks}};
  }
  for (const device::Info& info : results.devices) {
    json["devices"].push_back(to_json(info));
  }
  for (const measure::Row& row : results.rows) {
    json["results"].push_back(to_json(row));
  }
  add_summaries(json, results);
  json.update(results.extras);
  return json;
}

measure::Case case_from_json(Json& json) {
  return {.benchmark = json.at("benchmark"),
          .method = json.at("method"),
          .device = json.at("device"),
          .params = take_field(json, "params", Json::value_t::object)};
}

measure::Row row_from_json(Json json) {
  measure::Row row{.id = case_from_json(json),
                   .status = value_named<Status>(json.at("status").get<std::string>()),
                   .reason = optional_field<std::string>(json, "reason").value_or(""),
                   .verified = json.at("verified"),
                   .unit = json.at("unit"),
                   .counts = json.at("counts"),
                   .better = json.at("better")};
  row.figure.value = row.status == Status::ok ? json.at("value").get<double>() : 0;
  row.figure.interval = optional_field<std::array<double, 2>>(json, "interval");
  decode(json.at("samples"), row.figure.samples);
  row.figure.limit = optional_field<double>(json, "limit");
  decode_field(json, "history", row.figure.history);
  static const Json standard_fields = to_json(measure::Row{.figure = {.history = {{}}}});
  row.figure.extras = fields_beyond(standard_fields, std::move(json));
  return row;
}

measure::Results results_from_json(Json json) {
  if (!json.contains("schema") || !json.contains("linerate")) {
    throw InvalidArgument("it is not a linerate result file");
  }
  if (json["schema"] != schema_version) {
    throw InvalidArgument(fmt::format(
        "it has schema {}, and this linerate reads schema {}{}", dump(json["schema"], -1),
        schema_version,
        json["schema"].is_number() && json["schema"] > schema_version ? "; use a newer one" : ""));
  }
  measure::Results results{.version = json.at("linerate"),
                           .complete = json.at("complete"),
                           .host = take_field(json, "host", Json::value_t::object),
                           .findings = take_field(json, "findings", Json::value_t::array)};
  if (!std::ranges::all_of(results.findings, &Json::is_object)) {
    throw InvalidArgument("each finding must be an object");
  }
  for (const Json& device : take_field(json, "devices", Json::value_t::array)) {
    results.devices.push_back(device_from_json(device));
  }
  for (Json& row : take_field(json, "results", Json::value_t::array)) {
    try {
      results.rows.push_back(row_from_json(std::move(row)));
    } catch (const Json::exception& error) {
      throw InvalidArgument(
          fmt::format(".results[{}] is not a whole row: {}", results.rows.size(), cause_of(error)));
    }
  }
  decode_field(json, "broken_backends", results.broken_backends);
  if (const Json& bus = json["bus"]; !bus.is_null()) {
    results.bus = bus_from_json(bus);
  }
  if (const Json& link = json["expected_link"]; !link.is_null()) {
    results.expected_link = {.generation = whole_number<unsigned>(link.at("generation")),
                             .width = whole_number<unsigned>(link.at("width"))};
  }
  if (const Json& share = json["share"]; !share.is_null()) {
    const auto count = [&](const char* key) { return whole_number<unsigned>(share.at(key)); };
    results.share = {count("rank"), count("ranks_on_host"), share.at("left_to_others"),
                     count("silent_ranks")};
  }
  static const Json standard_fields = to_json(measure::Results{});
  results.extras = fields_beyond(standard_fields, std::move(json));
  return results;
}

std::string cause_of(const Json::exception& error) {
  const std::string_view message = error.what();  // "[json.exception.KIND] what went wrong"
  return fmt::format("{:.200}", message.substr(message.find(' ') + 1));
}

std::string valid_utf8(std::string_view text) { return Json::parse(dump(text, -1)); }

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace linerate::report
