#include "report/findings/findings.hpp"

#include <functional>

#include <gmock/gmock.h>

#include "device/link.hpp"
#include "report/json.hpp"
#include "report/names.hpp"
#include "support/recorded.hpp"

namespace linerate::report {
namespace {

using namespace test;
using device::Throttle;
using measure::Results;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// "LEVEL CHECK: MESSAGE" for what is at least as grave as `least`. It goes through a file's JSON,
// so that whatever a finding needs must be saved.
std::vector<std::string> found_in(const Results& results, Gravity least = Gravity::warn) {
  std::vector<std::string> lines;
  for (const Finding& finding : find_all(results_from_json(to_json(results)))) {
    EXPECT_NE(finding.advice, "") << finding.message;
    if (finding.level >= least) {
      lines.push_back(
          fmt::format("{} {}: {}", name_of(finding.level), finding.check, finding.message));
    }
  }
  return lines;
}

template <class... Parts>
auto says(const Parts&... parts) {
  return AllOf(HasSubstr(parts)...);
}

device::Health& health_of(Results& results) { return results.devices.at(0).health.emplace(); }

TEST(Findings, AHealthyMachinePassesEvenOnABusyHost) {
  for (const char* name :
       {"h100.json", "h100-schema1.json", "h100-busy-first.json", "h100-busy-second.json"}) {
    EXPECT_THAT(found_in(recorded(name)), IsEmpty()) << name;
    EXPECT_EQ(to_json(recorded(name))["verdict"], "pass");
  }
  EXPECT_THAT(found_in(node_of(8)), IsEmpty());
}

TEST(Findings, AdviseFromWhatWasMeasuredAndOnlyOnce) {
  EXPECT_THAT(found_in(node_of(4), Gravity::note),
              ElementsAre(says("note transfer-size", "from 2 MiB"),
                          says("linerate::upload", "times as fast"), says("linerate::download"),
                          says("note graph-gain")));
  Results no_gain = recorded();
  scale(row_in(no_gain, "transfer", "linerate", {{"direction", "h2d"}}), 0.2);
  EXPECT_THAT(found_in(no_gain, Gravity::note), Not(Contains(says("upload"))));
  no_gain.host["usable_cpus"] = 1;
  EXPECT_THAT(found_in(no_gain, Gravity::note), Contains(says("only 1 CPU", "few-cpus")));
}

TEST(Findings, TellWrongDataFromOtherFailures) {
  Results results = recorded();
  fail(row_in(results, "dispatch", "graph"), "no answer within 60 s");
  fail(link_row(results, "d2h"), "wrong data at offset 7: expected 0x01, found 0x03");
  row_in(results, "transpose", "naive").verified = false;
  EXPECT_THAT(found_in(results),
              ElementsAre(says("fail wrong-data", "0000:00:06.0", "d2h", "offset 7"),
                          says("fail wrong-data", "naive"), says("fail failed-rows", "no answer")));
}

TEST(Findings, ADeviceThatCannotBeOpenedIsOneFault) {
  Results results = recorded();
  results.devices[0].problem = "busy or unavailable";
  std::erase_if(results.rows, std::mem_fn(&measure::Row::spans_devices));
  for (measure::Row& row : results.rows) {
    fail(row, "not tried");
  }
  EXPECT_THAT(found_in(results), ElementsAre(says("fail", "could not be opened: busy")));
}

// Beside the recorded GPU, which is of the model "a".
std::vector<std::string> with_lost(device::BusGpu lost, device::Bus bus = {}) {
  Results results = recorded();
  lost.pci_address = "0000:5d:00.0";
  bus.gpus = {{"0000:00:06.0", lost.vendor, "its driver", "a", lost.display, false, "cuda:0"},
              lost};
  results.bus = bus;
  std::vector<std::string> found = found_in(results, Gravity::note);
  std::erase_if(
      found, [](const std::string& line) { return line.find("missing-gpu") == std::string::npos; });
  return found;
}

TEST(Findings, ALostGpuFails) {
  EXPECT_THAT(with_lost({.vendor = "NVIDIA", .driver = "nvidia"}),
              ElementsAre(says("fail", "0000:5d:00.0", "driver nvidia")));
  EXPECT_THAT(with_lost({.vendor = "NVIDIA"}, {.unplaced = 1}),
              ElementsAre(says("fail", "no kernel driver")));
  // Neither is a mere display: one has a working twin, and CUDA should list the other.
  EXPECT_THAT(with_lost({.vendor = "AMD", .model = "a", .display = true}),
              ElementsAre(says("fail", "AMD")));
  EXPECT_THAT(with_lost({.vendor = "NVIDIA", .driver = "nvidia", .display = true}),
              ElementsAre(says("fail", "5d")));
}

TEST(Findings, AGpuThatMayBeHiddenOrUnwantedDoesNot) {
  const device::BusGpu lost{.vendor = "NVIDIA", .driver = "nvidia"};
  EXPECT_THAT(with_lost(lost, {.confined_by = {"a container"}}),
              ElementsAre(says("note", "hidden by a container")));
  EXPECT_THAT(with_lost(lost, {.unplaced = 1}), IsEmpty());
  EXPECT_THAT(with_lost({.vendor = "NVIDIA", .driver = "vfio-pci"}),
              ElementsAre(says("note", "virtual machine")));
  EXPECT_THAT(with_lost({.vendor = "Intel", .built_in = true}),
              ElementsAre(says("note", "processor's own")));
  EXPECT_THAT(with_lost({.vendor = "AMD", .model = "b", .display = true}),
              ElementsAre(says("note", "display")));
}

TEST(Findings, ANarrowLinkWarnsUnlessTheSiteStatesItsOwn) {
  Results results = recorded();
  results.devices[0].link.width = 8;
  EXPECT_THAT(found_in(results),
              ElementsAre(says("warn link", "PCIe 5.0 x8", "can do PCIe 5.0 x16")));
  EXPECT_THAT(find_all(results).front().advice, HasSubstr("--expect-link gen5x8"));
  results.expected_link = device::pcie_link(5, 8);
  EXPECT_THAT(found_in(results), IsEmpty());
  results.devices[0].link.generation = 4;
  EXPECT_THAT(found_in(results), ElementsAre(says("fail link", "expects PCIe 5.0 x8")));
  results.devices[0].link = {};
  EXPECT_THAT(found_in(results), ElementsAre(says("warn link", "not identified")));
  results.expected_link.reset();
  EXPECT_THAT(found_in(results), IsEmpty());
}

TEST(Findings, BandwidthIsHeldAgainstItsLimit) {
  Results results = recorded();
  scale(link_row(results, "h2d"), 0.5);
  scale(link_row(results, "d2h"), 0.5);
  scale(row_in(results, "memory", "triad"), 0.5);
  EXPECT_THAT(found_in(results),
              ElementsAre(says("warn", "below its link", "42% of the limit of 63.0"),
                          says("warn", "below its memory", "triad")));
  results.devices[0].confidential = true;
  results.devices[0].name += " MIG 1g.10gb";
  EXPECT_THAT(found_in(results), IsEmpty());
}

TEST(Findings, SmallAndPageableTransfersSayNothingOfTheHardware) {
  Results results = recorded();
  std::erase_if(results.rows, [](const measure::Row& row) {
    return row.param("memory") == "pinned" && row.param("bytes") == 64 * MiB;
  });
  EXPECT_THAT(found_in(results), IsEmpty());
}

TEST(Findings, AFigureAboveItsLimitIsImplausible) {
  Results results = recorded();
  scale(link_row(results, "h2d"), 2);
  scale(link_row(results, "d2h"), 2);
  EXPECT_THAT(found_in(results), ElementsAre(says("warn implausible", "2 figures")));
}

TEST(Findings, FarMemoryWarnsUnlessItWasAskedFor) {
  Results results = recorded();
  results.devices[0].numa_node = 0;
  EXPECT_THAT(found_in(results), IsEmpty());
  measure::Row& row = link_row(results, "h2d");
  row.figure.extras["host_numa_nodes"] = {1};
  EXPECT_THAT(found_in(results), ElementsAre(says("warn far-memory", "node 0", "node 1")));
  row.id.params["numa"] = 1;
  scale(row, 0.4);
  EXPECT_THAT(found_in(results), IsEmpty());
}

TEST(Findings, NameTheSlowDirectionGpuAndPair) {
  Results one = recorded();
  link_row(one, "h2d").figure.limit.reset();
  scale(link_row(one, "h2d"), 0.6);
  EXPECT_THAT(found_in(one), ElementsAre(says("warn slow-direction", "h2d")));

  for (const unsigned gpus : {2U, 8U}) {
    Results node = node_of(gpus);
    scale(row_in(node, "memory", "read", {{"memory", "device"}}, "cuda:1"), 0.85);
    scale(row_in(node, "peer", "driver", {{"peer", "cuda:0"}}, "cuda:1"), 0.7);
    EXPECT_THAT(found_in(node),
                ElementsAre(says("warn slow-gpu: cuda:1", address_of(1), "85%"),
                            says("warn slow-pair", "from cuda:1", "to cuda:0", "70%")));
  }
}

TEST(Findings, OtherModelsAndPathsAreNoTwins) {
  Results node = node_of(4);
  node.devices[1].name = "A smaller GPU";
  scale(row_in(node, "memory", "read", {{"memory", "device"}}, "cuda:1"), 0.8);
  measure::Row& pair = row_in(node, "peer", "driver", {{"peer", "cuda:3"}}, "cuda:2");
  pair.figure.extras["path"] = "host";
  scale(pair, 0.1);
  EXPECT_THAT(found_in(node), IsEmpty());
}

TEST(Findings, ThrottlingNeedsACauseAndALowClock) {
  Results results = recorded();
  health_of(results) = {.throttles = {Throttle::power_cap}, .throttled_clock_mhz = 1950};
  EXPECT_THAT(found_in(results, Gravity::note), Not(Contains(says("throttled", "cuda:0"))));
  health_of(results) = {.throttles = {Throttle::power_cap}, .throttled_clock_mhz = 1200};
  EXPECT_THAT(found_in(results, Gravity::note), Contains(says("note throttled", "power cap")));
  health_of(results) = {.throttles = {Throttle::power_cap, Throttle::heat},
                        .throttled_clock_mhz = 990};
  EXPECT_THAT(found_in(results),
              ElementsAre(says("warn throttled", "heat", "990 of its 1980 MHz")));
}

TEST(Findings, CountWhatRoseAndWhoElseWasThere) {
  Results results = recorded();
  health_of(results) = {.pcie_replays = 2};
  EXPECT_THAT(found_in(results), IsEmpty());
  health_of(results) = {.pcie_replays = 300,
                        .corrected_ecc_errors = 4,
                        .uncorrected_ecc_errors = 1,
                        .other_processes = 2};
  EXPECT_THAT(found_in(results),
              ElementsAre(says("fail", "1 uncorrected"), says("warn", "4 corrected"),
                          says("warn", "300 PCIe replays"), says("warn", "2 other processes")));
}

TEST(Findings, ANoisyFigureIsNotCalledSlow) {
  Results results = recorded();
  link_row(results, "h2d").figure.value = 30;
  link_row(results, "h2d").figure.interval = {20, 55};
  EXPECT_THAT(found_in(results), ElementsAre(says("warn noise", "h2d", "from 20.0 to 55.0")));
}

TEST(Findings, ABrokenDriverFailsOnlyARunWithoutAGpu) {
  Results results = recorded();
  results.broken_backends["opencl"] = "it crashed";
  EXPECT_THAT(found_in(results), ElementsAre(says("warn", "opencl: it crashed")));
  results.devices[0].kind = device::Kind::cpu;
  EXPECT_THAT(found_in(results), ElementsAre(says("fail", "opencl: it crashed")));
}

TEST(Findings, AnInterruptedOrEmptyRunDoesNotPass) {
  Results results = recorded();
  results.rows.clear();
  EXPECT_THAT(found_in(results), ElementsAre(says("fail", "no row")));
  results.complete = false;
  EXPECT_THAT(found_in(results), ElementsAre(says("warn", "interrupted")));
}

TEST(Findings, AGpuWithoutAFigureDoesNotPassWithTheOthers) {
  Results node = node_of(2);
  for (measure::Row& row : node.rows) {
    row.status = row.id.device == "cuda:1" ? measure::Status::skipped : row.status;
    row.reason = "no room";
  }
  EXPECT_THAT(found_in(node), ElementsAre(says("warn", "Every row of cuda:1", "no room")));
}

TEST(Findings, SavedOnesAreMadeAnewUnlessTheirCheckIsUnknown) {
  Json file = to_json(recorded());
  file["findings"] = {{{"level", "fail"}, {"check", "link"}, {"message", "since mended"}},
                      {{"level", "warn"}, {"message", "cuda: an earlier release said this"}}};
  const std::vector<Finding> found = find_all(results_from_json(file));
  EXPECT_EQ(verdict_of(found), "warn");
  EXPECT_EQ(found.front().message, "cuda: an earlier release said this");
}

}  // namespace
}  // namespace linerate::report
