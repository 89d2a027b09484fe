// `linerate transfer`, through the real binary, on every device present.

#include <set>
#include <thread>

#include "benchmarks/benchmarks.hpp"
#include "measure/bench.hpp"
#include "support/devices.hpp"
#include "support/tool.hpp"

namespace linerate::test {
namespace {

using device::Ability;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class TransferCommand : public testing::TestWithParam<device::Info> {
 protected:
  static Outcome run(const std::string& flags, const std::string& prefix = "") {
    return run_tool(quick("transfer", GetParam().id()) + flags, prefix);
  }

  static bool possible(const std::string& method, const std::string& memory) {
    const device::Info& info = GetParam();
    return (memory != "registered" || info.can(Ability::register_host)) &&
           (memory != "write-combined" || info.can(Ability::write_combine)) &&
           (memory != "mapped" || info.can(Ability::kernel_reaches_host)) &&
           (method != "map" || info.can(Ability::map_buffers)) &&
           (method != "kernel" || (memory != "pageable" && info.can(Ability::kernel_reaches_host)));
  }
};

TEST_P(TransferCommand, EveryRouteIsVerifiedOrSkippedWithAReason) {
  const Outcome outcome = run("--memory all --direction all --method all --size 1000003");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::set<std::string> identities;
  for (const Json& row : outcome.rows()) {
    SCOPED_TRACE(row.dump());
    identities.insert(row["method"].dump() + row["params"].dump());
    const bool ok = possible(row["method"], row["params"]["memory"]);
    EXPECT_EQ(row["status"], ok ? "ok" : "skipped");
    EXPECT_EQ(row["verified"], ok);
    EXPECT_EQ(row["reason"].is_null(), ok);
    EXPECT_EQ(row["value"].is_null(), !ok);
    EXPECT_EQ(row["interval"].is_null(), row["samples"] < 6);
    if (ok) {
      const double tracks = row["params"].value("part", "") == "sum" ? 2 : 1;
      const double value = row["value"];
      EXPECT_NEAR(value, tracks * 1000003 / row["seconds"].get<double>() / 1e9, value * 1e-9);
      EXPECT_EQ(row["implausible"], false);
      EXPECT_FALSE(row["host_numa_nodes"].empty());
    }
  }
  EXPECT_EQ(identities.size(), 5U * 5 * 4);
}

TEST_P(TransferCommand, OnlyWorkOfTheDeviceAloneIsTimedByTheDevice) {
  EXPECT_THAT(run("--method driver,linerate --direction h2d --size 1").column("/timer"),
              ElementsAre("host", "host", "device", "host"));
}

TEST_P(TransferCommand, DuplexGivesBothDirectionsAndTheirSum) {
  const Outcome outcome = run("--memory pinned --method driver --direction duplex --size 2M");
  EXPECT_THAT(outcome.column("/params/part"), ElementsAre("h2d", "d2h", "sum"));
  const std::vector<Json> seconds = outcome.column("/seconds");
  EXPECT_GE(seconds.at(2), std::max(seconds.at(0), seconds.at(1)));
}

TEST_P(TransferCommand, DuplexByKernelHasOneTimeForBothDirections) {
  for (const std::string idle : {"", " --idle 1ms"}) {
    const auto seconds = run("--memory pinned --method kernel --direction duplex --size 2M" + idle)
                             .column("/seconds");
    EXPECT_THAT(seconds, testing::AllOf(testing::SizeIs(3), Each(seconds.at(0))));
  }
}

TEST_P(TransferCommand, KernelsThatComeBackToAWindowSoonStayWithinTheLimit) {
  const Outcome outcome =
      run("--memory pinned --method kernel --direction h2d,d2h --size 50M --max-time 30ms",
          "HWLOC_SYNTHETIC='l3:1(size=8MiB) pu:1'");
  EXPECT_THAT(outcome.column("/implausible"), ElementsAre(false, false));
}

TEST_P(TransferCommand, ASweepEndsWithItsSummary) {
  const Outcome outcome =
      run("--memory pinned --method driver --direction HtoD --size 1,4k,4M..9M");
  EXPECT_THAT(outcome.column("/params/bytes"), ElementsAre(1, 4096, 4 * MiB, 8 * MiB, 9 * MiB));
  const Json sweep = outcome.json()["sweeps"].at(0);
  EXPECT_EQ(sweep["peak"], std::ranges::max(outcome.column("/value")));
  EXPECT_GT(sweep["fixed_seconds"], 0);
}

TEST_P(TransferCommand, SettingsThatChangeAFigureAreParams) {
  const unsigned node = measure::Topology().numa_nodes().back();
  const Json row =
      run("--memory pageable --method linerate --direction d2h --size 1M --idle 5ms --numa " +
          std::to_string(node))
          .rows()
          .at(0);
  EXPECT_EQ(row["params"]["idle_seconds"], 0.005);
  EXPECT_EQ(row["params"]["numa"], node);
  EXPECT_EQ(row["host_numa_nodes"], Json::array({node}));
  EXPECT_LE(row["samples"], 3);  // The pauses take the time.
}

TEST_P(TransferCommand, ASizeThatDoesNotFitIsSkippedWithBothSizes) {
  const Outcome outcome = run("--memory pinned --method driver --direction h2d --size 100T,4k");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.column("/status"), ElementsAre("skipped", "ok"));
  EXPECT_THAT(outcome.column("/reason")[0].get<std::string>(),
              testing::ContainsRegex("needs 100 TiB .* has room for [0-9.]+ [GM]iB"));

  const Outcome nothing = run("--size 100T");
  EXPECT_EQ(nothing.status, 1);
  EXPECT_THAT(nothing.column("/status"), Each("skipped"));
  EXPECT_THAT(nothing.err, HasSubstr("no row could be measured"));
}

TEST_P(TransferCommand, AConfidentialMachineRunsNoKernelOnHostMemory) {
  const measure::Topology topology;
  device::Info info = GetParam();
  info.confidential = true;
  std::jthread([&] {  // A bench moves its thread.
    measure::Bench bench(info, topology, {});
    const measure::Case asked{.method = "kernel",
                              .params = {{"memory", "pinned"}, {"direction", "h2d"}, {"bytes", 1}}};
    const measure::Row row =
        measure_rows(benchmarks::named("transfer"), asked, std::array{&bench}).at(0);
    EXPECT_EQ(row.status, measure::Status::skipped);
    EXPECT_THAT(row.reason, HasSubstr("confidential"));
  });
}

RUN_ON_EACH_DEVICE(TransferCommand);

}  // namespace
}  // namespace linerate::test
