#include "report/compare/fleet_text.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/thresholds.hpp"

namespace linerate::report {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::string shortage_of(const Fleet& fleet) {
  return fmt::format("Expected {}, and found {}.",
                     counted(fleet.expected_hosts.value_or(1), "host"), fleet.hosts);
}

// The figures that judge the hardware, or the first few where there are none.
std::string spread_table(const Model& model) {
  constexpr std::size_t most_shown = 12;
  const bool has_yardsticks = std::ranges::any_of(model.spreads, &Spread::is_yardstick);
  Grid grid({"figure", "unit"}, {"least", "5%", "median", "95%", "most"});
  std::size_t shown = 0;
  for (const Spread& spread : model.spreads) {
    if ((spread.is_yardstick || !has_yardsticks) && ++shown <= most_shown) {
      Grid::Line line{.labels = {name_of(spread.id), spread.unit}};
      std::ranges::transform(spread.values, std::back_inserter(line.figures), format_figure);
      grid.add(std::move(line));
    }
  }
  return shown > 0 ? grid.render() : "";
}

Json suspect_to_json(const Suspect& suspect) {
  return {{"host", suspect.host},
          {"device", text_or_null(suspect.device)},
          {"pci_address", text_or_null(suspect.pci_address)},
          {"shortfall", suspect.shortfall}};
}

Json model_to_json(const Model& model) {
  Json json{{"name", model.name},
            {"hosts", model.hosts},
            {"devices", model.devices},
            {"figures", Json::array()}};
  for (const Spread& spread : model.spreads) {
    const auto [least, low, median, high, most] = spread.values;
    Json& figure = json["figures"].emplace_back(to_json(spread.id));
    figure.erase("device");
    figure.update({{"unit", spread.unit},
                   {"count", spread.count},
                   {"least", least},
                   {"p5", low},
                   {"median", median},
                   {"p95", high},
                   {"most", most}});
  }
  return json;
}

}  // namespace

std::string summary_of(const Fleet& fleet) {
  std::set<std::string> odd;
  for (const Suspect& suspect : fleet.suspects) {
    odd.insert(suspect.host);
  }
  std::string text = fmt::format(
      "{} from {}, of which {} odd.", counted(fleet.files, "file"), counted(fleet.hosts, "host"),
      odd.empty() ? "none is" : fmt::format("{} {}", odd.size(), odd.size() == 1 ? "is" : "are"));
  if (!fleet.bad_files.empty()) {
    text += fmt::format(" Unreadable or incomplete: {}.", counted(fleet.bad_files.size(), "file"));
  }
  return fleet.lacks_hosts() ? fmt::format("{} {}", text, shortage_of(fleet)) : text;
}

std::string name_of(const Suspect& suspect) {
  if (suspect.pci_address.empty()) {
    return suspect.device.empty() ? suspect.host
                                  : fmt::format("{}, {}", suspect.host, suspect.device);
  }
  return fmt::format("{}, GPU {} ({})", suspect.host, suspect.pci_address, suspect.device);
}

std::string describe(const Model& model) {
  return fmt::format(
      "{}: {} on {}{}", model.name, counted(model.devices, "device"), counted(model.hosts, "host"),
      model.devices < threshold::fewest_in_fleet ? ", too few to tell a slow one" : "");
}

std::string table(const Fleet& fleet) {
  std::string text;
  for (const Model& model : fleet.models) {
    text += wrap("", describe(model)) + spread_table(model) + "\n";
  }
  text +=
      wrap("", fmt::format("Fleet: {}. {}", fleet.passes() ? "pass" : "fail", summary_of(fleet)));
  for (const Suspect& suspect : fleet.suspects) {
    text += wrap("  ", name_of(suspect));
    for (const std::string& reason : suspect.reasons) {
      text += wrap("    - ", reason);
    }
  }
  for (const std::string& problem : fleet.bad_files) {
    text += wrap("  ", problem);
  }
  return text;
}

Json to_json(const Fleet& fleet) {
  Json json{{"verdict", fleet.passes() ? "pass" : "fail"},
            {"files", fleet.files},
            {"hosts", fleet.hosts},
            {"expected_hosts", measure::or_null(fleet.expected_hosts)},
            {"odd", Json::array()},
            {"bad_files", fleet.bad_files},
            {"models", Json::array()}};
  for (const Suspect& suspect : fleet.suspects) {
    json["odd"].emplace_back(suspect_to_json(suspect))["reasons"] = suspect.reasons;
  }
  std::ranges::transform(fleet.models, std::back_inserter(json["models"]), model_to_json);
  return json;
}

std::vector<Json> records_of(const Fleet& fleet) {
  std::vector<Suspect> all = fleet.suspects;
  all.push_back({.shortfall = 1, .reasons = fleet.bad_files});
  if (fleet.lacks_hosts()) {
    all.back().reasons.push_back(shortage_of(fleet));
  }
  std::vector<Json> records;
  for (const Suspect& suspect : all) {
    for (const std::string& reason : suspect.reasons) {
      records.emplace_back(suspect_to_json(suspect))["reason"] = reason;
    }
  }
  return records;
}

}  // namespace linerate::report
