// What the drivers and the system say of the machine.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "report/device_list.hpp"
#include "report/findings/checks.hpp"
#include "report/labels.hpp"
#include "report/thresholds.hpp"

namespace linerate::report::checks {
namespace {

using device::BusGpu;
using device::Health;
using device::Link;
using device::LinkKind;
using device::Throttle;

bool has_gpu(const Results& results) {
  return std::ranges::any_of(results.devices, [](const Info& info) { return !info.is_cpu(); });
}

// Why a GPU that no back end lists may be in good order. Empty if there is no such reason.
std::string excuse_for(const BusGpu& gpu, const device::Bus& bus, const Results& results) {
  if (gpu.driver == "vfio-pci" || gpu.driver == "pci-stub") {
    return "It is set aside for a virtual machine.";
  }
  if (!bus.confined_by.empty()) {
    return fmt::format("It may be hidden by {}.", fmt::join(bus.confined_by, " or "));
  }
  // CUDA lists a GPU in MIG mode only if it has an instance, and older drivers only the first.
  if (std::ranges::any_of(results.devices, [](const Info& info) { return info.is_mig_slice(); })) {
    return "It may be hidden by MIG.";
  }
  if (gpu.built_in) {
    return "It is the processor's own.";
  }
  const auto is_working_twin = [&](const BusGpu& other) {
    return other.vendor == gpu.vendor && other.model == gpu.model && !other.found_as.empty();
  };
  // CUDA lists whatever NVIDIA's driver holds.
  return gpu.display && gpu.driver != "nvidia" && has_gpu(results) &&
                 std::ranges::none_of(bus.gpus, is_working_twin)
             ? "It may only drive a display."
             : "";
}

Json evidence_of(const Link& link) {
  return {{"generation", link.generation}, {"width", link.width}};
}

void check_link(const Info& info, const std::optional<Link>& expected, Findings& found) {
  const Link& link = info.link;
  const Link wanted =
      expected.value_or(Link{.generation = link.max_generation, .width = link.max_width});
  const char* advice = "Reseat the card, and check its slot, riser and firmware settings.";
  const Json evidence{{"trained", evidence_of(link)}, {"wanted", evidence_of(wanted)}};
  if (link.kind != LinkKind::pcie) {
    if (expected) {
      found.push_back({Gravity::warn, info.id(),
                       fmt::format("{} should have {}, and has no PCIe link that can be read ({}).",
                                   name_of(info), pcie_name(wanted), describe_link(link)),
                       "Leave out --expect-link on this machine.", evidence});
    }
  } else if (link.generation < wanted.generation || link.width < wanted.width) {
    found.push_back(
        {expected ? Gravity::fail : Gravity::warn, info.id(),
         fmt::format("The link of {} ran at {} under load, and {} {}.", name_of(info),
                     pcie_name(link), expected ? "this site expects" : "the card can do",
                     pcie_name(wanted)),
         expected ? advice
                  : fmt::format("{} If the machine is built so, pass --expect-link gen{}x{}.",
                                advice, link.generation, link.width),
         evidence});
  }
}

struct ThrottleCause {
  Gravity level;
  const char* name;
  const char* advice;
};

// In the order of `Throttle`. The first two are how a site or a low-power card is meant to run.
constexpr auto throttle_causes = std::to_array<ThrottleCause>(
    {{Gravity::note, "a clock setting", "See `nvidia-smi -q -d CLOCK`."},
     {Gravity::note, "its power cap", "Compare the limits in `nvidia-smi -q -d POWER`."},
     {Gravity::warn, "heat", "Check the fans, the airflow and the heat sink."},
     {Gravity::warn, "the power brake", "Check the power supplies and the card's power cables."}});

}  // namespace

// A node whose GPUs are lost must not pass on its CPU.
void broken_backends(const Results& results, Findings& found) {
  for (const auto& [backend, problem] : results.broken_backends) {
    found.push_back({has_gpu(results) || results.had_no_share() ? Gravity::warn : Gravity::fail, "",
                     fmt::format("{}: {}", backend, problem),
                     "Its driver is installed and does not work. Look in the kernel's log, and "
                     "restart the node if the driver was updated."});
  }
}

void missing_gpus(const Results& results, Findings& found) {
  if (!results.bus) {
    return;
  }
  const device::Bus& bus = *results.bus;
  const auto may_be_unplaced = [&](const BusGpu& gpu) {
    return bus.unplaced > 0 && gpu.found_as.empty() && !gpu.driver.empty();
  };
  const bool all_are = std::ranges::count_if(bus.gpus, may_be_unplaced) <= bus.unplaced;
  for (const BusGpu& gpu : bus.gpus) {
    if (!gpu.found_as.empty() || (may_be_unplaced(gpu) && all_are)) {
      continue;
    }
    const std::string excuse = may_be_unplaced(gpu)
                                   ? "It may be one that is listed without an address."
                                   : excuse_for(gpu, bus, results);
    found.push_back(
        {excuse.empty() ? Gravity::fail : Gravity::note,
         "",
         fmt::format("The {} GPU at {} is on the PCI bus, with {}, and no back end can open it.{}",
                     gpu.vendor, gpu.pci_address,
                     gpu.driver.empty() ? "no kernel driver" : "the kernel driver " + gpu.driver,
                     excuse.empty() ? "" : " " + excuse),
         excuse.empty()
             ? "Look for its address in the kernel's log. Check that its maker's CUDA or "
               "OpenCL driver is installed, and that you may open its device files."
             : "To measure it, give linerate the whole node, and its maker's driver.",
         {{"pci_address", gpu.pci_address}}});
  }
}

void links(const Results& results, Findings& found) {
  for (const Info& info : results.devices) {
    if (info.problem.empty() && (!info.is_cpu() || !has_gpu(results))) {
      check_link(info, results.expected_link, found);
    }
  }
}

void far_memory(const Results& results, Findings& found) {
  for (const Info& info : results.devices) {
    const Json near = measure::or_null(info.numa_node);
    const auto is_far = [&, id = info.id()](const Row& row) {
      const Json& nodes = row.extra("host_numa_nodes");
      return row.id.device == id && row.param("numa").is_null() && nodes.is_array() &&
             !nodes.empty() && std::ranges::count(nodes, near) == 0;
    };
    const auto far =
        near.is_null() ? results.rows.end() : std::ranges::find_if(results.rows, is_far);
    if (far != results.rows.end()) {
      found.push_back(
          {Gravity::warn,
           info.id(),
           fmt::format("{} is on NUMA node {}, and its host memory lay on node {}.", name_of(info),
                       plain(near), plain(far->extra("host_numa_nodes"))),
           "Give the process the CPUs and memory of the GPU's node, as with numactl "
           "or the scheduler's binding. `linerate transfer --numa all` shows the cost.",
           {{"device_node", near}, {"memory_nodes", far->extra("host_numa_nodes")}}});
    }
  }
}

void throttling(const Results& results, Findings& found) {
  for (const Info& info : results.devices) {
    const Health health = info.health.value_or(Health{});
    const unsigned clock = health.throttled_clock_mhz.value_or(info.clock_mhz);
    if (health.throttles.empty() || clock >= threshold::least_share_of_clock * info.clock_mhz) {
      continue;
    }
    const auto cause_of = [](Throttle one) {
      return throttle_causes.at(static_cast<std::size_t>(one));
    };
    std::vector<std::string> names(health.throttles.size());
    std::ranges::transform(health.throttles, names.begin(),
                           [&](Throttle one) { return cause_of(one).name; });
    const ThrottleCause cause = cause_of(*health.throttles.rbegin());
    found.push_back({cause.level,
                     info.id(),
                     fmt::format("{} was throttled by {}, down to {} of its {} MHz.", name_of(info),
                                 fmt::join(names, " and "), clock, info.clock_mhz),
                     cause.advice,
                     {{"clock_mhz", clock}, {"full_clock_mhz", info.clock_mhz}}});
  }
}

void error_counters(const Results& results, Findings& found) {
  for (const Info& info : results.devices) {
    const Health health = info.health.value_or(Health{});
    const auto report = [&](std::optional<std::uint64_t> rise, Gravity level, const char* noun,
                            const char* advice) {
      if (rise > 0U) {
        found.push_back({level,
                         info.id(),
                         fmt::format("{} had {} during the run.", name_of(info),
                                     counted(rise.value_or(0), noun)),
                         advice,
                         {{"rise", rise.value_or(0)}}});
      }
    };
    report(health.uncorrected_ecc_errors, Gravity::fail, "uncorrected ECC error",
           "Take the GPU out of service, and see `nvidia-smi -q -d ECC,ROW_REMAPPER`.");
    report(health.corrected_ecc_errors, Gravity::warn, "corrected ECC error",
           "No data was lost. If more come under --duration, have the GPU replaced.");
    report(health.pcie_replays,
           health.pcie_replays > threshold::harmless_replays ? Gravity::warn : Gravity::note,
           "PCIe replay",
           "Packets were damaged and sent again. If more come under --duration, reseat the card "
           "and check its riser or cable.");
  }
}

void other_processes(const Results& results, Findings& found) {
  for (const Info& info : results.devices) {
    if (const unsigned others = info.health.value_or(Health{}).other_processes.value_or(0)) {
      found.push_back({info.is_mig_slice() ? Gravity::note : Gravity::warn,
                       info.id(),
                       fmt::format("{} was open in {} other process{} during the run.",
                                   name_of(info), others, others == 1 ? "" : "es"),
                       "Figures may be low. See `nvidia-smi`, and measure when the GPU is free.",
                       {{"other_processes", others}}});
    }
  }
}

}  // namespace linerate::report::checks
