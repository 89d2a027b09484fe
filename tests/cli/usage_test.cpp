// The real binary: commands, exit statuses and files.

#include <set>

#include <fmt/core.h>

#include "support/devices.hpp"
#include "support/scratch.hpp"
#include "support/tool.hpp"

namespace linerate::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string one_row() {
  return quick("transfer", all_devices().at(0).id()) +
         "--memory pinned --method driver --direction h2d --size 4k ";
}

TEST(Usage, MistakesExitWithTwoBeforeAnyDriverIsLoaded) {
  for (const auto& [arguments, named] : std::vector<std::pair<std::string, std::string>>{
           {"transfre", "'transfre'; linerate takes devices, transfer"},
           {"transfer --sise 4k", "'--sise'"},
           {"compare", "compare needs files: OLD.json"},
           {"transfer --size 1.5 GB", "'GB'"},
           {"transfer --size", "--size"},
           {"transfer --size ''", "--size"},
           {"transfer --size -1", "--size: '-1'"},
           {"transfer --size 1:8:0", "'1:8:0'"},
           {"transfer --direction up", "'up' is not one of h2d, d2h, duplex"},
           {"transfer --method fast", "'fast'"},
           {"transfer --numa 999", "--numa: '999'"},
           {"transpose --rows 0", "--rows: '0' is out of range; a count is from 1"},
           {"transpose --cols 0..8", "--cols: '0..8'"},
           {"transpose --batch 0", "--batch: '0'"},
           {"transpose --rows 4096x4096", "'4096x4096' is not a count"},
           {"transpose --rows 4B", "'4B' is not a count"},
           {"transpose --element-size 3", "'3' is not among 1, 2, 4, 8, 16"},
           {"transpose --element-size 1..32", "'1..32' is not among"},
           {"transpose --element-size 4,float", "'float' is not among"},
           {"transpose --rows 1:101 --cols 1:100", "10100 points"},
           {"transpose --method kernel", "'kernel'"},
           {"--only transfer transfer", "'--only'"},
           {"--only nothing", "'nothing'"},
           {"--skip all", "no benchmark"},
           {"--format xml", "'xml' is not one of table, json, csv"},
           {"--max-time soon", "'soon'"},
           {"--device gpu", "'gpu'"},
           {"--output r.xml", "r.xml"},
           {"--output /no/such/folder/r.json", "/no/such/folder/r.json"},
           {"--expect-link gen9x16", "'gen9x16' is not a PCIe link"},
           {"--duration long", "--duration: 'long'"},
           {"--threshold 3%", "needs a --baseline"},
           {"--baseline /no/such.json", "/no/such.json"},
           {"--output '{hostname}.json'", "'{hostname}' is not {host} or {rank}"},
           {"compare a.json", "'a.json' is one file"},
           {"compare a.json b.json --across 0,1", "two devices of one file"},
           {"compare a.json b.json --format prometheus", "not one of table, json, csv, html"},
           {"compare a.json b.json --threshold 0.05", "write the % sign"},
           {"compare /no/such.json b.json", "/no/such.json"},
           {"report", "files"},
           {"report /no/such.json", "/no/such.json"}}) {
    const Outcome outcome = run_with_fault("crash discover", arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(named));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(Usage, HelpAndVersionGoToStdout) {
  EXPECT_THAT(run_tool("--version").out, StartsWith("linerate 0."));
  const Outcome help = run_tool("transfer --help");
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, AllOf(HasSubstr("write-combined"), HasSubstr("--max-time")));
}

TEST(Devices, AMissingOneIsAUsageErrorThatListsTheRest) {
  const Outcome outcome = run_tool("--device opencl:99");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("'opencl:99'"), HasSubstr(all_devices().at(0).id())));
}

TEST(Devices, WithoutAnyEachBackEndSaysWhy) {
  const Scratch empty;
  for (const std::string command : {"", "devices"}) {
    const Outcome outcome =
        run_tool(command, "env -u OCL_ICD_FILENAMES CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=" +
                              empty.path(""));
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("cuda: "), HasSubstr("opencl: ")));
  }
}

TEST(Devices, AreListedInEveryFormat) {
  const Scratch scratch;
  const Outcome outcome = run_tool(fmt::format("devices --output {} --output {}",
                                               scratch.path("d.json"), scratch.path("d.csv")));
  ASSERT_EQ(outcome.status, 0);
  EXPECT_EQ(Json::parse(scratch.read("d.json"))["devices"].size(), all_devices().size());
  for (const device::Info& info : all_devices()) {
    EXPECT_THAT(outcome.out, HasSubstr(info.id()));
    EXPECT_THAT(scratch.read("d.csv"), HasSubstr("\n" + info.id() + ","));
  }
}

using SeveralDevices = WithPocl;

TEST_F(SeveralDevices, AreMeasuredInTurnAndEachOnce) {
  const Outcome outcome = run_tool(
      quick("transfer", "1,0,1",
            "--platform portable --memory pageable --method linerate --direction h2d --size 100k"),
      pocl_devices(2));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json devices = outcome.json()["devices"];
  ASSERT_EQ(devices.size(), 2U);
  EXPECT_EQ(devices[0]["index_in_platform"], 1);
  EXPECT_THAT(outcome.column("/device"), ElementsAre(devices[0]["id"], devices[1]["id"]));
}

TEST(Suite, GivesTheFiguresOfAnotherToolAndNoMore) {
  const Outcome outcome = run_tool(quick("--suite NVBandwidth", all_devices().at(0).id()));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.column("/method"),
              ElementsAre("driver", "kernel", "driver", "kernel", "driver", "driver", "driver",
                          "kernel", "kernel", "kernel", "latency", "driver"));
  EXPECT_THAT(outcome.column("/verified"), testing::Each(true));
  EXPECT_EQ(outcome.rows().at(10)["params"], (Json{{"memory", "pinned"}, {"bytes", 2 * MiB}}));
  EXPECT_EQ(run_tool(quick("--suite clpeak", all_devices().at(0).id())).status, 0);
  EXPECT_THAT(run_tool("--suite gpu-burn").err, HasSubstr("clpeak, nvbandwidth"));
  EXPECT_EQ(run_tool("--suite clpeak --only memory").status, 2);
}

TEST(CheckUp, RunsWithoutArguments) {
  const Scratch scratch;
  const Outcome outcome = run_tool("--max-time 10ms --output " + scratch.path("r.json"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Outcome saved{.out = scratch.read("r.json")};
  for (const Json& row : saved.rows()) {  // Only CUDA has every way to dispatch.
    EXPECT_TRUE(row["status"] == "ok" || row["benchmark"] == "dispatch" ||
                row["benchmark"] == "peer")
        << row;
  }
  const std::vector<Json> benchmarks = saved.column("/benchmark");
  EXPECT_EQ(std::set(benchmarks.begin(), benchmarks.end()).size(), 8U);
  EXPECT_THAT(saved.column("/method"), AllOf(Contains("driver"), Contains("linerate"),
                                             Contains("double-buffer"), Contains("work-queue")));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("driver.*copy.*naive.*tiled.*padded.*linerate"));
  EXPECT_EQ(saved.json()["schema"], 1);
  EXPECT_NE(saved.json()["verdict"], "fail");
  EXPECT_THAT(outcome.out, HasSubstr("\nVerdict: "));
  EXPECT_EQ(run_tool("report " + scratch.path("r.json")).out, outcome.out);
  EXPECT_EQ(run_tool("report --format json " + scratch.path("r.json")).out, saved.out);
}

TEST(Output, ReplacesFilesThroughLinksAndLeavesNothingElse) {
  const Scratch scratch;
  scratch.write("real.json", "old");
  fs::permissions(scratch.path("real.json"), fs::perms::owner_all);
  fs::create_symlink("real.json", scratch.path("link.JSON"));
  const Outcome outcome =
      run_tool(one_row() + fmt::format("--output {} --output {}", scratch.path("link.JSON"),
                                       scratch.path("r.csv")));
  EXPECT_EQ(scratch.read("real.json"), outcome.out);
  EXPECT_EQ(fs::status(scratch.path("real.json")).permissions(), fs::perms::owner_all);
  EXPECT_THAT(scratch.read("r.csv"), StartsWith("host,benchmark,method,device,"));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.root()), {}), 3);
}

TEST(Output, AFailedWriteKeepsTheOldFileAndExitsWithOne) {
  const Scratch scratch;
  scratch.write("in.json", run_tool(one_row()).out);
  scratch.write("old.json", "old");
  const Outcome outcome = run_tool(
      fmt::format("report {} --output {}", scratch.path("in.json"), scratch.path("old.json")),
      "ulimit -f 1;");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("old.json"));
  EXPECT_EQ(scratch.read("old.json"), "old");
}

TEST(Usage, HelpIsACommandTooAndFailsIfItCannotBeWritten) {
  EXPECT_THAT(run_tool("help").out, HasSubstr("--suite"));
  EXPECT_THAT(run_tool("help transpose").out, HasSubstr("--element-size"));
  EXPECT_EQ(run_tool("--help >/dev/full").status, 1);
}

TEST(Output, IsNeverAnInput) {
  const Scratch scratch;
  scratch.write("r.json", "precious");
  fs::create_hard_link(scratch.path("r.json"), scratch.path("twin.json"));
  const Outcome outcome = run_tool(
      fmt::format("report {} --output {}", scratch.path("r.json"), scratch.path("twin.json")));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("is an input"));
}

}  // namespace
}  // namespace linerate::test
