// Figures of GPUs beside their limits and their twins. A CPU device has neither: it shares its
// hardware with everything else that runs.

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include <fmt/format.h>

#include "measure/statistics.hpp"
#include "report/contention.hpp"
#include "report/findings/checks.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/thresholds.hpp"
#include "report/yardsticks.hpp"

namespace linerate::report::checks {
namespace {

auto gpus_of(const Results& results) {
  return std::views::filter(results.devices, [](const Info& info) { return !info.is_cpu(); });
}

const Info* gpu_named(const Results& results, const std::string& id) {
  const Info* info = results.device(id);
  return info != nullptr && !info->is_cpu() ? info : nullptr;
}

bool is_of_link(const Row& row) { return row.id.benchmark == "transfer"; }

// A row beside what it should reach.
struct Shortfall {
  const Row* row;
  double reference;

  [[nodiscard]] double share() const { return row->figure.value / reference; }
  /// A noisy figure gets the benefit of the doubt.
  [[nodiscard]] bool is_below(double least) const { return row->bounds()[1] < least * reference; }
  [[nodiscard]] std::string text(std::string_view of_what) const {
    return fmt::format("{} is {}, which is {:.0f}% of {}", report::name_of(row->id),
                       figure_of(*row), 100 * share(), of_what);
  }
  [[nodiscard]] Json evidence() const {
    return {{"row", to_json(row->id)}, {"value", row->figure.value}, {"reference", reference}};
  }
};

// With the upper median, so that of two twins the slower is the odd one.
std::vector<Shortfall> beside_twins(const std::vector<const Row*>& twins) {
  std::vector<double> values(twins.size());
  std::ranges::transform(twins, values.begin(), [](const Row* row) { return row->figure.value; });
  const double usual = measure::percentile(values, 51);
  std::vector<Shortfall> all(twins.size());
  std::ranges::transform(twins, all.begin(), [&](const Row* row) { return Shortfall{row, usual}; });
  return all;
}

std::string twins_text(const Shortfall& slow) {
  return slow.text(fmt::format("their {}", format_figure(slow.reference)));
}

const Shortfall& worst_of(const std::vector<Shortfall>& low) {
  return *std::ranges::min_element(low, {}, &Shortfall::share);
}

Finding low_link(const Info& info, const Shortfall& low) {
  const std::string text =
      fmt::format("{} is well below its link: {}.", name_of(info),
                  low.text(fmt::format("the limit of {}", format_figure(low.reference))));
  if (info.confidential) {
    return {Gravity::note, info.id(), text,
            "Confidential computing encrypts every transfer, and that is its cost.",
            low.evidence()};
  }
  return {Gravity::warn, info.id(), text,
          "A healthy link gives about 80%. Look for other load on the host's memory, a narrower "
          "link further up (`lspci -tv`), an IOMMU that translates, or empty memory channels.",
          low.evidence()};
}

}  // namespace

void low_bandwidth(const Results& results, Findings& found) {
  for (const Info& info : gpus_of(results)) {
    std::vector<Shortfall> link;
    std::vector<Shortfall> memory;
    for (const Row* row : yardsticks_of(results, info)) {
      const Shortfall beside_limit{row, row->figure.limit.value_or(0)};
      if (is_of_link(*row) && beside_limit.is_below(threshold::least_share_of_link)) {
        link.push_back(beside_limit);
      } else if (!is_of_link(*row) && beside_limit.is_below(threshold::least_share_of_memory)) {
        memory.push_back(beside_limit);
      }
    }
    if (!link.empty()) {
      found.push_back(low_link(info, worst_of(link)));
    }
    if (!memory.empty() && !info.is_mig_slice()) {  // A slice has only a part of the bus.
      const Shortfall& low = worst_of(memory);
      found.push_back(
          {Gravity::warn, info.id(),
           fmt::format("{} is well below its memory: {}.", name_of(info),
                       low.text(fmt::format("the limit of {}", format_figure(low.reference)))),
           "Look for other work on the GPU, and for a low memory clock under load.",
           low.evidence()});
    }
  }
}

void slow_direction(const Results& results, Findings& found) {
  for (const Info& info : gpus_of(results)) {
    std::vector<const Row*> both = yardsticks_of(results, info);
    std::erase_if(both, [](const Row* row) { return !is_of_link(*row); });
    // Over shared memory, or a chip-to-chip link, reads and writes differ by design.
    if (both.size() != 2 || both[0]->param("bytes") != both[1]->param("bytes") ||
        info.link.kind == device::LinkKind::shared_memory ||
        info.link.kind == device::LinkKind::chip_to_chip) {
      continue;
    }
    if (const Shortfall slow = worst_of(beside_twins(both));
        slow.is_below(threshold::least_share_of_other_direction)) {
      found.push_back({Gravity::warn, info.id(),
                       fmt::format("{} is slower in one direction: {}.", name_of(info),
                                   slow.text(fmt::format("the other direction's {}",
                                                         format_figure(slow.reference)))),
                       "Look for other load on the host's memory, and compare the payload size, "
                       "read request size and relaxed ordering in `lspci -vv` with a good node's.",
                       slow.evidence()});
    }
  }
}

void slow_gpu(const Results& results, Findings& found) {
  std::map<std::string, std::vector<const Row*>> twins;
  for (const Info& info : gpus_of(results)) {
    for (const Row* row : yardsticks_of(results, info)) {
      // A narrower slot has a finding of its own, unless the site expects it.
      const Json kind{info.name,           info.backend,
                      row->id.method,      row->param("direction"),
                      row->param("bytes"), measure::or_null(row->figure.limit)};
      twins[dump(kind, -1)].push_back(row);
    }
  }
  std::map<std::string, std::vector<Shortfall>> slow;
  for (const auto& [kind, rows] : twins) {
    for (const Shortfall& one : beside_twins(rows)) {
      if (one.is_below(is_of_link(*one.row) ? threshold::least_share_of_twin_links
                                            : threshold::least_share_of_twin_memory)) {
        slow[one.row->id.device].push_back(one);
      }
    }
  }
  for (const auto& [id, shortfalls] : slow) {
    const Shortfall& worst = worst_of(shortfalls);
    found.push_back({Gravity::warn, id,
                     fmt::format("{} is slower than its twins: {}.", name_of(*results.device(id)),
                                 twins_text(worst)),
                     "Swap it with a twin, to see whether the fault moves with the card or stays "
                     "with the slot.",
                     worst.evidence()});
  }
}

void slow_pair(const Results& results, Findings& found) {
  std::map<std::string, std::vector<const Row*>> twins;
  for (const Row& row : results.rows) {
    if (row.id.benchmark != "peer" || !row.is_ok() || row.unit != "GB/s" ||
        row.param("pattern") != "one-way" || row.param("bytes") < threshold::link_bytes) {
      continue;
    }
    const Info* from = gpu_named(results, row.id.device);
    const Info* to = gpu_named(results, plain(row.param("peer")));
    if (from != nullptr && to != nullptr && from->link_id() != to->link_id()) {
      // Pairs differ by design in their path, their limit, and whether they cross sockets.
      const Json kind{from->name,
                      to->name,
                      row.id.method,
                      row.param("access"),
                      row.param("bytes"),
                      row.extra("path"),
                      measure::or_null(row.figure.limit),
                      from->numa_node == to->numa_node};
      twins[dump(kind, -1)].push_back(&row);
    }
  }
  std::vector<Shortfall> slow;
  for (const auto& [kind, rows] : twins) {
    std::ranges::copy_if(beside_twins(rows), std::back_inserter(slow), [](const Shortfall& one) {
      return one.is_below(threshold::least_share_of_twin_links);
    });
  }
  if (!slow.empty()) {
    const Shortfall& worst = worst_of(slow);
    found.push_back(
        {Gravity::warn, worst.row->id.device,
         fmt::format("The pair from {} to {} is slower than its twins: {}.{}",
                     name_of(*results.device(worst.row->id.device)),
                     name_of(*results.device(plain(worst.row->param("peer")))), twins_text(worst),
                     slow.size() > 1 ? fmt::format(" {} pairs are slow in all.", slow.size()) : ""),
         "See `nvidia-smi topo -m` and `nvidia-smi nvlink --status`. Over PCIe, check ACS on the "
         "switches between them.",
         worst.evidence()});
  }
}

void contention(const Results& results, Findings& found) {
  std::vector<Contention> slowed = find_contention(results.rows);
  std::erase_if(slowed, [&](const Contention& pair) {
    const Info* one = gpu_named(results, pair.device);
    const Info* other = gpu_named(results, pair.peer);
    return !pair.is_slowed() || one == nullptr || other == nullptr ||
           one->link_id() == other->link_id();
  });
  if (!slowed.empty()) {
    const Contention& worst = *std::ranges::min_element(slowed, {}, &Contention::share_of_alone);
    found.push_back(
        {Gravity::note,
         worst.device,
         fmt::format("Some GPUs slow each other: beside {}, {} gets {:.0f}% of its {} "
                     "speed alone.",
                     worst.peer, worst.device, 100 * worst.share_of_alone, worst.direction),
         "They may share a PCIe switch, as many boards intend. Give work that is bound "
         "by transfers to GPUs that the matrix of `concurrent` shows as independent.",
         {{"peer", worst.peer}, {"share_of_alone", worst.share_of_alone}}});
  }
}

}  // namespace linerate::report::checks
