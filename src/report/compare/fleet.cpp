#include "report/compare/fleet.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "device/link.hpp"
#include "measure/statistics.hpp"
#include "report/compare/outliers.hpp"
#include "report/device_list.hpp"
#include "report/labels.hpp"
#include "report/yardsticks.hpp"

namespace linerate::report {
namespace {

using Gpu = FleetCensus::Gpu;
constexpr std::uint32_t nobody = FleetCensus::nobody;

// What most have. Of two that are as common, the greater.
template <class Value>
class Poll {
 public:
  void add(const Value& value) { ++votes_[value]; }
  [[nodiscard]] const Value& usual() const {
    return std::ranges::max_element(votes_, {},
                                    [](const auto& one) { return std::tie(one.second, one.first); })
        ->first;
  }

 private:
  std::map<Value, std::size_t> votes_;
};

void add_odd_links(std::vector<Outlier>& found, const FleetCensus& census) {
  using Link = std::pair<double, std::string>;
  const auto link_of = [](const Gpu& gpu) {
    const device::Link& link = gpu.info.link;
    return link.kind == device::LinkKind::pcie
               ? Link(device::pcie_link(link.generation, link.width).limit.value_or(0),
                      pcie_name(link))
               : Link(link.limit.value_or(0), describe_link(link));
  };
  std::map<std::string, Poll<Link>> polls;
  for (const Gpu& gpu : census.gpus) {
    polls[gpu.model()].add(link_of(gpu));
  }
  for (std::uint32_t place = 0; const Gpu& gpu : census.gpus) {
    const auto [limit, name] = link_of(gpu);
    const auto& [usual_limit, usual_name] = polls[gpu.model()].usual();
    if (name != usual_name && gpu.info.problem.empty()) {
      found.push_back({gpu.host, place,
                       limit > 0 && limit < usual_limit ? 1 - limit / usual_limit : 0,
                       fmt::format("its link is {}, and the usual is {}", name, usual_name)});
    }
    ++place;
  }
}

void add_odd_drivers(std::vector<Outlier>& found, const FleetCensus& census) {
  std::map<std::string, Poll<std::string>> polls;
  std::set<std::tuple<std::uint32_t, std::string, std::string>> installed;
  for (const Gpu& gpu : census.gpus) {
    if (gpu.info.problem.empty() &&
        installed.emplace(gpu.host, gpu.model(), gpu.info.driver).second) {
      polls[gpu.model()].add(gpu.info.driver);
    }
  }
  for (const auto& [host, model, driver] : installed) {
    if (const std::string& usual = polls[model].usual(); driver != usual) {
      found.push_back(
          {host, nobody, 0, fmt::format("its driver is {}, and the usual is {}", driver, usual)});
    }
  }
}

struct Equipment {
  std::string model;  // The one that the host has most of.
  std::size_t count = 0;
  bool has_gpu = false;
};

Equipment equipment_of(const FleetCensus::Host& host, const FleetCensus& census) {
  Equipment equipment;
  std::map<std::string, std::size_t> counts;
  for (const auto& [identity, place] : host.gpus) {
    const Gpu& gpu = census.gpus[place];
    equipment.has_gpu = equipment.has_gpu || !gpu.info.is_cpu();
    if (const std::string model = gpu.model(); ++counts[model] > equipment.count) {
      equipment.model = model;
      equipment.count = counts[model];
    }
  }
  return equipment;
}

void add_odd_counts(std::vector<Outlier>& found, const FleetCensus& census) {
  std::vector<Equipment> all;
  std::map<std::string, Poll<std::size_t>> counts;
  Poll<bool> has_gpu;
  for (const FleetCensus::Host& host : census.hosts) {
    const Equipment& one = all.emplace_back(equipment_of(host, census));
    counts[one.model].add(one.count);
    has_gpu.add(one.has_gpu);
  }
  for (std::uint32_t host = 0; const Equipment& one : all) {
    const std::size_t usual = counts[one.model].usual();
    if (!one.has_gpu && has_gpu.usual()) {
      found.push_back({host, nobody, 1, "it has no GPU in its results, and most hosts do"});
    } else if (one.count != usual) {
      found.push_back({host, nobody, one.count < usual ? 1.0 : 0.0,
                       fmt::format("its GPU count is {} for {}, and the usual is {}", one.count,
                                   one.model, usual)});
    }
    ++host;
  }
}

// A GPU whose memory is taken, or that has lost its peers, has no slow figure to show for it.
void add_unmeasured(std::vector<Outlier>& found, const FleetCensus& census) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<std::size_t, std::string>> lacking;
  std::vector<bool> has_figures(census.gpus.size());
  for (const FleetCensus::Series& series : census.series) {
    for (const FleetCensus::Sample& sample : series.samples) {
      if (sample.gpu != nobody) {
        has_figures[sample.gpu] = true;
      }
    }
    const auto skips = census.skips.find(series.key);
    if (skips == census.skips.end() || skips->second.size() > series.samples.size()) {
      continue;
    }
    for (const FleetCensus::Skip& skip : skips->second) {
      ++lacking.try_emplace({skip.host, skip.gpu}, 0, *skip.reason).first->second.first;
    }
  }
  for (const auto& [owner, rows] : lacking) {
    found.push_back({owner.first, owner.second, 1,
                     fmt::format("it skipped {} that most have. The first: {}",
                                 counted(rows.first, "row"), rows.second)});
  }
  for (std::uint32_t place = 0; const Gpu& gpu : census.gpus) {
    if (!has_figures[place] && gpu.faults.empty() && !lacking.contains({gpu.host, place})) {
      found.push_back({gpu.host, place, 1, "it has no figure"});
    }
    ++place;
  }
}

void add_faults(std::vector<Outlier>& found, const FleetCensus& census) {
  for (std::uint32_t host = 0; host < census.hosts.size(); ++host) {
    for (const std::string& fault : census.hosts[host].faults) {
      found.push_back({host, nobody, 1, fault});
    }
  }
  for (std::uint32_t gpu = 0; gpu < census.gpus.size(); ++gpu) {
    for (const std::string& fault : census.gpus[gpu].faults) {
      found.push_back({census.gpus[gpu].host, gpu, 1, fault});
    }
  }
}

// Its reasons are what is wrong with it, and then its worst few figures.
std::vector<Suspect> suspects_of(const std::vector<Outlier>& causes, std::vector<Outlier> figures,
                                 const FleetCensus& census) {
  constexpr std::size_t most_figures = 3;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<Suspect, std::size_t>> all;
  const auto entry_for = [&](const Outlier& outlier) -> auto& {
    auto& entry = all[{outlier.host, outlier.gpu}];
    entry.first.shortfall = std::max(entry.first.shortfall, outlier.shortfall);
    return entry;
  };
  for (const Outlier& cause : causes) {
    entry_for(cause).first.reasons.push_back(cause.text);
  }
  std::ranges::stable_sort(figures, std::greater{}, &Outlier::shortfall);
  for (const Outlier& figure : figures) {
    if (auto& [suspect, count] = entry_for(figure); ++count <= most_figures) {
      suspect.reasons.push_back(figure.text);
    }
  }
  std::vector<Suspect> suspects;
  for (auto& [owner, entry] : all) {
    Suspect& suspect = suspects.emplace_back(std::move(entry.first));
    suspect.host = census.hosts[owner.first].name;
    if (owner.second != nobody) {
      suspect.device = census.gpus[owner.second].info.id();
      suspect.pci_address = census.gpus[owner.second].info.pci_address;
    }
    if (entry.second > most_figures) {
      suspect.reasons.push_back("and " + counted(entry.second - most_figures, "more figure"));
    }
  }
  std::ranges::stable_sort(suspects, std::greater{}, &Suspect::shortfall);
  return suspects;
}

Spread spread_of(const FleetCensus::Series& series) {
  std::vector<double> values(series.samples.size());
  std::ranges::transform(series.samples, values.begin(), &FleetCensus::Sample::value);
  Spread spread{series.example.id, series.example.unit, is_yardstick(series.example),
                values.size()};
  std::ranges::transform(std::array{0U, 5U, 50U, 95U, 100U}, spread.values.begin(),
                         [&](unsigned percent) { return measure::percentile(values, percent); });
  return spread;
}

std::vector<Model> models_of(const FleetCensus& census) {
  std::map<std::string, Model> models;
  std::set<std::pair<std::string, std::uint32_t>> seen;
  for (const Gpu& gpu : census.gpus) {
    Model& model = models[gpu.model()];
    model.name = gpu.model();
    model.hosts += seen.emplace(model.name, gpu.host).second ? 1 : 0;
    ++model.devices;
  }
  for (const FleetCensus::Series& series : census.series) {
    if (!series.example.spans_devices() && models.contains(series.model)) {
      models[series.model].spreads.push_back(spread_of(series));
    }
  }
  std::vector<Model> list(models.size());
  std::ranges::transform(models, list.begin(), [](auto& one) { return std::move(one.second); });
  std::ranges::stable_sort(list, std::greater{}, &Model::devices);
  return list;
}

}  // namespace

Fleet judge_fleet(FleetCensus& census, double threshold) {
  census.merge_repeats();
  std::vector<Outlier> causes;
  for (const auto add :
       {add_faults, add_odd_counts, add_odd_links, add_odd_drivers, add_unmeasured}) {
    add(causes, census);
  }
  return {.files = census.files,
          .hosts = census.hosts.size(),
          .models = models_of(census),
          .suspects = suspects_of(causes, find_outliers(census, threshold), census),
          .bad_files = census.bad_files};
}

}  // namespace linerate::report
