// How to get more from a healthy machine. Each is said once, of the first device that shows it.

#include <algorithm>

#include <fmt/format.h>

#include "report/findings/checks.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/sweeps.hpp"
#include "report/thresholds.hpp"

namespace linerate::report::checks {
namespace {

// Two methods on the same params.
struct Gain {
  const Row* usual;
  const Row* better;

  [[nodiscard]] double factor() const { return better->figure.value / usual->figure.value; }
  [[nodiscard]] Json evidence() const {
    return {{"value", better->figure.value}, {"reference", usual->figure.value}};
  }
};

// For the last params of the first device that ran `better`, which in a sweep are the largest.
template <class Predicate>
std::optional<Gain> gain_of(const Results& results, const char* usual, const char* better,
                            const Predicate& suits) {
  const Row* last = nullptr;
  for (const Row& row : results.rows) {
    if (row.id.method == better && row.is_ok() && suits(row) &&
        (last == nullptr || last->id.device == row.id.device)) {
      last = &row;
    }
  }
  const auto base = std::ranges::find_if(results.rows, [&](const Row& row) {
    return last != nullptr && row.id.method == usual && row.is_ok() &&
           row.id.device == last->id.device && row.id.params == last->id.params;
  });
  if (base == results.rows.end() ||
      std::min(base->figure.samples, last->figure.samples) < threshold::fewest_samples_for_advice ||
      last->bounds()[0] < threshold::least_gain * base->bounds()[1]) {
    return std::nullopt;
  }
  return Gain{&*base, last};
}

}  // namespace

void few_cpus(const Results& results, Findings& found) {
  const Json cpus = results.host.value("usable_cpus", Json());
  const auto stages_for_a_gpu = [&](const Row& row) {
    const Info* info = results.device(row.id.device);
    return row.id.method == "linerate" && row.param("memory") == "pageable" && info != nullptr &&
           !info->is_cpu();
  };
  if (is_size(cpus) && cpus < threshold::fewest_cpus &&
      std::ranges::any_of(results.rows, stages_for_a_gpu)) {
    found.push_back({Gravity::note,
                     "",
                     fmt::format("The run had only {}, which holds back pageable memory.",
                                 counted(cpus.get<int>(), "CPU")),
                     "Give it more, as with `mpirun --bind-to none` or `srun --cpus-per-task`.",
                     {{"usable_cpus", cpus}}});
  }
}

void transfer_size(const Results& results, Findings& found) {
  std::vector<Row> uploads;
  std::ranges::copy_if(results.rows, std::back_inserter(uploads), [&](const Row& row) {
    return row.id.benchmark == "transfer" && row.id.method == "driver" &&
           row.param("memory") == "pinned" && row.param("direction") != "duplex" &&
           (uploads.empty() || uploads.front().id.device == row.id.device);
  });
  for (const Sweep& sweep : summarise_sweeps(uploads)) {
    if (sweep.fixed_cost && sweep.peak_bytes >= threshold::link_bytes / 4) {
      found.push_back(
          {Gravity::note,
           sweep.id.device,
           fmt::format("On {}, pinned transfers are efficient from {}, the smallest size tried "
                       "that has {:.0f}% of their {} GB/s. Each costs {}, however small.",
                       sweep.id.device, format_size(sweep.near_peak_bytes), 100 * near_peak_share,
                       format_figure(sweep.peak), format_duration(*sweep.fixed_cost)),
           "Merge smaller ones, or pass them as one list to linerate::copy_blocks.",
           {{"near_peak_bytes", sweep.near_peak_bytes},
            {"fixed_seconds", sweep.fixed_cost->count()}}});
      return;
    }
  }
}

void library_gain(const Results& results, Findings& found) {
  for (const auto& [direction, call] : {std::pair{"h2d", "upload"}, {"d2h", "download"}}) {
    const auto suits = [&direction = direction](const Row& row) {
      return row.id.benchmark == "transfer" && row.param("memory") == "pageable" &&
             row.param("direction") == direction;
    };
    if (const auto gain = gain_of(results, "driver", "linerate", suits)) {
      found.push_back(
          {Gravity::note, gain->better->id.device,
           fmt::format("On {}, linerate::{} moves pageable memory {:.1f} times as fast as the "
                       "driver: {} against {}.",
                       gain->better->id.device, call, gain->factor(), figure_of(*gain->better),
                       format_figure(gain->usual->figure.value)),
           "Call it in place of the driver's copy, or keep the data in pinned memory.",
           gain->evidence()});
    }
  }
}

void graph_gain(const Results& results, Findings& found) {
  const auto suits = [](const Row& row) { return row.id.benchmark == "dispatch"; };
  if (const auto gain = gain_of(results, "host", "graph", suits)) {
    found.push_back({Gravity::note, gain->better->id.device,
                     fmt::format("On {}, a replayed graph starts kernels {:.1f} times as fast as "
                                 "the host: {} against {}.",
                                 gain->better->id.device, gain->factor(), figure_of(*gain->better),
                                 format_figure(gain->usual->figure.value)),
                     "Record repeated chains of short kernels in a graph or command buffer.",
                     gain->evidence()});
  }
}

}  // namespace linerate::report::checks
