// Bytes from device to device, in pairs and all at once.

#include <numeric>
#include <string>

#include "benchmarks/benchmarks.hpp"
#include "measure/memory/latency.hpp"
#include "measure/peer/flows.hpp"

namespace linerate::benchmarks {
namespace {

using namespace measure;

constexpr std::uint64_t usual_bytes = 64 * MiB;

bool suits_latency(const Case& asked) {
  return asked.params.value("pattern", "one-way") == "one-way" &&
         asked.params.value("access", "read") == "read";
}

bool is_usual(const Case& asked, const Setting& setting) {
  if (asked.method == "latency") {
    return !setting.check_up && suits_latency(asked);
  }
  return asked.method == "driver" || (asked.method == "kernel" && !setting.check_up);
}

// In both, the seat of a row's device comes first.

void add_pairs(std::vector<Case>& cases, Case asked, std::size_t seat, const Setting& setting) {
  const bool duplex = asked.params.at("pattern") == "duplex";
  for (std::size_t peer = duplex ? seat : 0; peer < setting.devices.size(); ++peer) {
    if (peer != seat) {
      asked.seats = {seat, peer};
      asked.params["peer"] = setting.devices[peer].id();
      cases.push_back(asked);
    }
  }
}

// With a device that cannot be opened the row fails, and so there is also one without it.
void add_all_at_once(std::vector<Case>& cases, Case asked, std::size_t seat,
                     const Setting& setting) {
  const auto add = [&] {
    asked.params["devices"] = asked.seats.size();
    cases.push_back(asked);
  };
  asked.seats.resize(setting.devices.size());
  std::iota(asked.seats.begin(), asked.seats.end(), 0);
  std::swap(asked.seats.front(), asked.seats[seat]);
  add();
  std::erase_if(asked.seats,
                [&](std::size_t one) { return !setting.devices[one].problem.empty(); });
  if (asked.seats.size() > 1 && asked.seats.front() == seat) {
    add();
  }
}

std::vector<Case> complete(Case asked, const Setting& setting) {
  const std::size_t count = setting.devices.size();
  if (count == 1) {
    asked.params = {{"peer", nullptr}};
    return {asked};
  }
  if (asked.method == "latency" && !setting.named.contains("--pattern")) {
    asked.params["pattern"] = "one-way";
  }
  if (asked.method == "latency" && !setting.named.contains("--access")) {
    asked.params["access"] = "read";
  }
  if (!asked.params.contains("bytes")) {
    asked.params["bytes"] = asked.method == "latency" ? remote_chain_bytes : usual_bytes;
  }
  const std::string pattern = asked.params.at("pattern");
  std::vector<Case> cases;
  for (std::size_t seat = 0; seat < count; ++seat) {
    asked.device = pattern == "all-to-all" ? all_devices : setting.devices[seat].id();
    if (pattern == "one-way" || pattern == "duplex") {
      add_pairs(cases, asked, seat, setting);
    } else {
      add_all_at_once(cases, asked, seat, setting);
    }
  }
  return cases;
}

Extent extent_of(const Case& asked) {
  if (asked.method == "latency" && !suits_latency(asked)) {
    return {.contradiction = "latency is only for --pattern one-way and --access read"};
  }
  if (asked.method == "latency" && asked.params.value("bytes", remote_chain_bytes) < 4 * KiB) {
    return {.contradiction = "latency needs a --size of 4 KiB or more"};
  }
  return {};
}

std::vector<Case> rows_of(const Case& asked) {
  return asked.params.value("pattern", "") == "duplex"
             ? parts_of(asked, {"to-peer", "from-peer", "sum"})
             : std::vector{asked};
}

std::vector<Flow> flows_of(const std::string& pattern, bool reads, Benches benches) {
  if (pattern == "one-way") {
    return {reads ? Flow{benches[1], benches[0]} : Flow{benches[0], benches[1]}};
  }
  // Each device starts with its next neighbour, so that not all begin with the same one.
  std::vector<Flow> flows;
  for (std::size_t distance = 1; distance < benches.size(); ++distance) {
    for (std::size_t from = 0; from < benches.size(); ++from) {
      const std::size_t to = (from + distance) % benches.size();
      if ((pattern != "all-to-one" || to == 0) && (pattern != "one-to-all" || from == 0)) {
        flows.push_back({benches[from], benches[to]});
      }
    }
  }
  return flows;
}

std::vector<Figure> run(const Case& asked, Benches benches) {
  if (benches.size() == 1) {
    throw Unsupported("needs two devices; --device " + asked.device + "," + asked.device +
                      " runs this one against itself");
  }
  const std::uint64_t bytes = asked.params.at("bytes");
  if (asked.method == "latency") {
    return {measure_peer_latency(*benches[0], *benches[1], bytes)};
  }
  const std::string pattern = asked.params.at("pattern");
  const PeerCopy copy{asked.method, asked.params.at("access") == "read", bytes};
  const std::vector<Figure> figures = measure_flows(flows_of(pattern, copy.reads, benches), copy);
  return pattern == "duplex" ? figures : std::vector{figures.back()};
}

}  // namespace

Benchmark peer() {
  return {.name = "peer",
          .summary = "Measure copies and latency from device to device",
          .measure = {"GB/s", "payload"},
          .measure_by_method = {{"latency", latency_measure()}},
          .axes = {{.flag = "--pattern",
                    .param = "pattern",
                    .help = "Where data flows at once",
                    .words = {"one-way", "duplex", "all-to-one", "one-to-all", "all-to-all"},
                    .standard = "all",
                    .in_check_up = "one-way"},
                   {.flag = "--access",
                    .param = "access",
                    .help = "Whether the destination or the source does the work",
                    .words = {"read", "write"},
                    .standard = "read,write",
                    .in_check_up = "write"},
                   {.flag = "--size",
                    .param = "bytes",
                    .kind = Axis::Kind::sizes,
                    .help = "Sizes of one copy (default 64MiB), or of a chain (default 2MiB)"}},
          .methods = {"driver", "kernel", "staged", "latency"},
          .is_usual = is_usual,
          .complete = complete,
          .extent_of = extent_of,
          .rows_of = rows_of,
          .run_across = run};
}

}  // namespace linerate::benchmarks
