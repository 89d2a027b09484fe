#include "report/compare/fleet_census.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "report/compare/row_keys.hpp"
#include "report/layout.hpp"

namespace linerate::report {
namespace {

using measure::Results;
using measure::Row;

// Keeps the logarithm of a figure of zero finite.
constexpr double least_figure = 1e-12;

template <class Value>
std::uint32_t size_of(const std::vector<Value>& list) {
  return static_cast<std::uint32_t>(list.size());
}

}  // namespace

std::string FleetCensus::Gpu::model() const {
  return fmt::format("{} ({})", info.name, device::name_of(info.backend));
}

// Each rank may call its own GPU cuda:0, so ids tell devices apart only where nothing else does.
FleetCensus::Places FleetCensus::add_devices(std::uint32_t host, const Results& results) {
  Places places;
  std::set<std::string> in_this_file;
  for (const device::Info& info : results.devices) {
    std::string identity =
        fmt::format("{} {} {}", device::name_of(info.backend), info.name, info.lasting_name());
    identity +=
        info.lasting_name().empty() || !in_this_file.insert(identity).second ? info.id() : "";
    const auto [place, is_new] = hosts[host].gpus.emplace(identity, size_of(gpus));
    if (is_new) {
      gpus.push_back({.info = info, .host = host});
    }
    places[info.id()] = place->second;
  }
  return places;
}

void FleetCensus::add_figures(std::uint32_t host, const Places& places, const Results& results) {
  // What devices do together depends on their places in the node, and is compared place by place.
  std::map<std::string, std::array<std::string, 2>> names;
  std::set<std::string> models;
  for (const device::Info& info : results.devices) {
    const std::string& model = *models.insert(gpus[places.at(info.id())].model()).first;
    names.emplace(info.id(), std::array{model, fmt::format("{} {}/{}", model, names.size(),
                                                           results.devices.size())});
  }
  const std::string all = fmt::to_string(fmt::join(models, ", "));
  const std::vector<std::string> keys =
      row_keys(results.rows, [&](const std::string& id, const Row& row) {
        const auto name = names.find(id);
        return name != names.end() ? name->second.at(row.spans_devices() ? 1 : 0) : all;
      });
  const auto place_of = [&](const std::string& id) {
    const auto place = places.find(id);
    return place != places.end() ? place->second : nobody;
  };
  for (auto key = keys.begin(); const Row& row : results.rows) {
    const std::uint32_t gpu = place_of(row.id.device);
    if (row.is_ok()) {
      const auto [place, is_new] = series_places_.try_emplace(*key, series.size());
      if (is_new) {
        series.push_back({*key, row, gpu != nobody ? gpus[gpu].model() : all});
      }
      series[place->second].samples.push_back(
          {.host = host,
           .gpu = gpu,
           .peer = place_of(plain(row.param("peer"))),
           .has_interval = row.figure.interval.has_value(),
           .value = std::max(row.figure.value, least_figure),
           .best = std::max(row.bounds().at(row.better == "lower" ? 0 : 1), least_figure)});
    } else if (row.status == measure::Status::skipped) {
      skips[*key].push_back({host, gpu, &*reasons_.insert(row.reason).first});
    }
    ++key;
  }
}

void FleetCensus::add(const std::string& file, const Results& results) {
  if (results.lists_devices()) {
    add_unreadable(fmt::format("'{}' lists devices, and has no figures", file));
    return;
  }
  ++files;
  const std::string name = results.host_name().empty() ? file : results.host_name();
  const auto [place, is_new] = host_places_.emplace(name, size_of(hosts));
  if (is_new) {
    hosts.push_back({.name = name});
  }
  const std::uint32_t host = place->second;
  const Places places = add_devices(host, results);
  add_figures(host, places, results);
  if (!results.complete) {
    bad_files.push_back(
        fmt::format("'{}' is incomplete: its run on {} was interrupted", file, name));
  }
  for (const Finding& finding : find_all(results)) {
    const auto gpu = places.find(finding.device);
    auto& faults = gpu != places.end() ? gpus[gpu->second].faults : hosts[host].faults;
    if (finding.level >= least_ && std::ranges::count(faults, finding.message) == 0) {
      faults.push_back(finding.message);
    }
  }
}

void FleetCensus::merge_repeats() {
  for (Series& each : series) {
    const auto owner = [](const Sample& one) { return std::pair(one.host, one.gpu); };
    std::vector<Sample> all = std::exchange(each.samples, {});
    std::ranges::sort(all, {}, [&](const Sample& one) { return std::pair(owner(one), one.value); });
    for (auto first = all.begin(); first != all.end();) {
      const auto last = std::find_if(
          first, all.end(), [&](const Sample& one) { return owner(one) != owner(*first); });
      each.samples.push_back(first[(last - first - 1) / 2]);
      first = last;
    }
  }
}

void FleetCensus::add_unreadable(const std::string& why) {
  ++files;
  bad_files.push_back(why);
}

}  // namespace linerate::report
