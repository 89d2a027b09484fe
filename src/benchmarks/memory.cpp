// A device's memory hierarchy: bandwidth and latency against the size of the working set.

#include <algorithm>
#include <bit>
#include <string>

#include <fmt/core.h>

#include "benchmarks/benchmarks.hpp"
#include "kernels/memory/sweep.hpp"
#include "measure/memory/latency.hpp"
#include "measure/memory/sweeps.hpp"
#include "measure/requirements.hpp"

namespace linerate::benchmarks {
namespace {

using namespace measure;

// Below this, a GPU spends its time on starting over.
constexpr std::uint64_t smallest_swept = 16 * KiB;

// A working set that is well past the caches, if the device has room for one.
std::uint64_t main_memory_bytes(const device::Info& info) {
  const std::uint64_t wanted =
      std::max(std::bit_ceil(4 * info.cache_bytes), info.is_cpu() ? 256 * MiB : GiB);
  const std::uint64_t room = std::min(info.max_buffer_bytes, info.memory_bytes / 4);
  return std::clamp(std::bit_floor(room), MiB, wanted);
}

std::vector<std::uint64_t> usual_sizes(const Case& asked, const Setting& setting) {
  if (const Json& memory = asked.params.at("memory"); memory != "device") {
    return {memory == "local" ? kernels::local_sweep_bytes : remote_chain_bytes};
  }
  // The check-up needs latencies to tell the levels apart, and then a read within each.
  const auto is_wanted = [&](std::uint64_t bytes) {
    if (!setting.check_up) {
      return asked.method != "driver" && (bytes >= smallest_swept || asked.method == "latency");
    }
    return asked.method == "read" ? bytes == smallest_swept || bytes == 4 * MiB
                                  : asked.method == "latency" && std::countr_zero(bytes) % 2 == 0;
  };
  const std::uint64_t largest = main_memory_bytes(setting.devices.front());
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t bytes = kernels::sweep_page_bytes; bytes <= largest; bytes *= 2) {
    if (bytes == largest || is_wanted(bytes)) {
      sizes.push_back(bytes);
    }
  }
  return sizes;
}

bool suits_memory(const Case& asked) {
  const std::string memory = asked.params.at("memory");
  return memory == "device" || asked.method == (memory == "local" ? "read" : "latency");
}

std::vector<Case> complete(Case asked, const Setting& setting) {
  const bool sized_local = asked.params.at("memory") == "local" && asked.params.contains("bytes");
  if (!setting.named.contains("--memory") && (sized_local || !suits_memory(asked))) {
    return {};
  }
  if (asked.params.contains("bytes")) {
    return {asked};
  }
  std::vector<Case> cases;
  for (const std::uint64_t bytes : usual_sizes(asked, setting)) {
    cases.emplace_back(asked).params["bytes"] = bytes;
  }
  return cases;
}

Extent extent_of(const Case& asked) {
  if (!suits_memory(asked)) {
    return {.contradiction = asked.params["memory"] == "local"
                                 ? "local memory has only the method read"
                                 : "pinned memory has only the method latency; `linerate transfer "
                                   "--method kernel` gives its bandwidth"};
  }
  if (asked.params["memory"] == "local" && asked.params.at("bytes") != kernels::local_sweep_bytes) {
    return {.contradiction =
                "local memory has only the --size " + format_size(kernels::local_sweep_bytes)};
  }
  const std::uint64_t smallest = arrays_of(asked.method) * kernels::sweep_page_bytes;
  if (asked.params.at("bytes") < smallest) {
    return {.contradiction = fmt::format("{} needs a --size of {} or more", asked.method,
                                         format_size(smallest))};
  }
  return {};
}

Figure latency_to_host(Bench& bench, std::uint64_t bytes) {
  require(bench.info(), device::Ability::kernel_reaches_host);
  require_room(bytes, bench.vacate().usable_host_bytes(), "on the host");
  require_room(bytes, bench.info().max_buffer_bytes, "in one buffer of " + bench.info().id());
  const HostArena arena(bench.device(), placement_of("pinned", bench.info()), bytes);
  return measure_latency(bench, arena.for_kernels());
}

std::vector<Figure> run(const Case& asked, Bench& bench) {
  const std::string memory = asked.params.at("memory");
  const std::uint64_t bytes = asked.params.at("bytes");
  if (memory != "device") {
    return {memory == "local" ? measure_local_reads(bench) : latency_to_host(bench, bytes)};
  }
  if (asked.method != "latency") {
    return {measure_sweeps(bench, asked.method, bytes)};
  }
  Figure figure = measure_latency(bench, bench.allocate_instead(1, bytes).front()->span());
  figure.extras["cache_resident"] = bench.fits_in_device_cache(bytes);
  return {figure};
}

}  // namespace

Benchmark memory() {
  return {
      .name = "memory",
      .summary = "Measure a device's caches and memory, against the size of the working set",
      .measure = {"GB/s", "read+written"},
      .measure_by_method = {{"latency", latency_measure()}},
      .axes =
          {{.flag = "--memory",
            .param = "memory",
            .help =
                "Where the working set lies (local is CUDA's shared memory; pinned is the host's)",
            .words = {"device", "local", "pinned"},
            .standard = "device,local,pinned"},
           {.flag = "--size",
            .param = "bytes",
            .kind = Axis::Kind::sizes,
            .help = "Working sets (default from the first cache level to main memory, and "
                    "2MiB if pinned)"}},
      .methods = {"read", "write", "copy", "triad", "driver", "latency"},
      .is_usual = [](const Case& asked, const Setting&) { return suits_memory(asked); },
      .complete = complete,
      .extent_of = extent_of,
      .run = run};
}

}  // namespace linerate::benchmarks
