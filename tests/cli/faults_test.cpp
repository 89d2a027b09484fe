// The real tool on real devices, with faults injected into the vendor calls.

#include "support/devices.hpp"
#include "support/scratch.hpp"
#include "support/tool.hpp"

namespace linerate::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class Faults : public testing::TestWithParam<device::Info> {
 protected:
  // Three rows, of which the fault is to hit the second.
  static Outcome run(const std::string& fault, const std::string& flags = "--direction h2d") {
    return run_with_fault(fault, quick("transfer", GetParam().id()) +
                                     "--memory pinned --method driver --size 1000,50002,3000 " +
                                     flags);
  }

  static std::string reason_for_the_second_row(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.column("/status"), ElementsAre("ok", "failed", "ok"));
    EXPECT_THAT(outcome.column("/verified"), ElementsAre(true, false, true));
    EXPECT_TRUE(outcome.column("/value").at(1).is_null());
    EXPECT_EQ(outcome.json()["complete"], true);
    return outcome.column("/reason").at(1).dump();
  }
};

TEST_P(Faults, OneFlippedBitFailsItsRowAndTheRestFinish) {
  const std::string reason = reason_for_the_second_row(run("flip copy 50002"));
  ASSERT_THAT(reason, HasSubstr("wrong data at offset 25001: expected 0x"));
  const auto value_after = [&](const std::string& word) {
    return std::stoi(reason.substr(reason.find(word) + word.size()), nullptr, 16);
  };
  EXPECT_EQ(value_after("expected ") ^ value_after("found "), 1);
}

TEST_P(Faults, ACopyThatMovesNothingIsCaught) {
  for (const std::string direction : {"h2d", "d2h"}) {
    EXPECT_THAT(reason_for_the_second_row(run("drop copy 50002", "--direction " + direction)),
                HasSubstr("wrong data at offset 0"));
  }
}

TEST_P(Faults, ACopyThatStopsWorkingDoesNotPassOnItsEarlierOutput) {
  // So large that the first twenty copies cover every window.
  const Outcome outcome = run_with_fault(
      "tire copy 100000000",
      "transfer --memory pageable --method driver --direction h2d --size 100MB --format json "
      "--max-time 2s --precision 0.000001% --device " +
          GetParam().id());
  EXPECT_THAT(outcome.column("/reason").at(0).dump(), HasSubstr("wrong data at offset 0"));
}

TEST_P(Faults, AKernelThatWritesNothingDoesNotPassOnEarlierOutput) {
  if (!GetParam().can(device::Ability::kernel_reaches_host)) {
    GTEST_SKIP() << "no kernel rows on this device";
  }
  const Outcome outcome =
      run_with_fault("drop launch", quick("transfer", GetParam().id()) +
                                        "--memory pinned --direction h2d,d2h --size 64k");
  EXPECT_THAT(outcome.column("/status"), ElementsAre("ok", "failed", "ok", "failed"));
}

TEST_P(Faults, AFailedCallIsNamed) {
  EXPECT_THAT(reason_for_the_second_row(run("fail copy 50002")),
              HasSubstr("of 50002 bytes failed"));
}

TEST_P(Faults, ARunOutlivesACrash) {
  EXPECT_THAT(reason_for_the_second_row(run("crash copy 50002")), HasSubstr("crashed: Aborted"));
}

TEST_P(Faults, ARunOutlivesAHang) {
  EXPECT_THAT(reason_for_the_second_row(run("hang copy 50002", "--direction h2d --timeout 3s")),
              AllOf(HasSubstr("no answer within 3.00 s"), HasSubstr("--timeout")));
}

TEST_P(Faults, RefusedMemoryIsNeverAPass) {
  const Outcome outcome = run("refuse allocate");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.column("/status"), Each("skipped"));
  EXPECT_THAT(outcome.column("/reason").at(0).dump(), testing::ContainsRegex("of [0-9]+ bytes"));
}

TEST_P(Faults, AnInterruptLeavesValidFilesWithTheFinishedRows) {
  for (const auto& [signal, status] :
       {std::pair{"SIGINT", 130}, {"SIGTERM", 143}, {"SIGHUP", 129}}) {
    const Scratch scratch;
    const Outcome outcome = run(signal + std::string(" copy 50002"),
                                "--direction h2d --output " + scratch.path("r.json"));
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.json()["complete"], false);
    EXPECT_THAT(outcome.column("/status"), ElementsAre("ok"));
    EXPECT_EQ(scratch.read("r.json"), outcome.out);
  }
}

TEST_P(Faults, ADriverThatCannotStartIsNoUsableDevice) {
  for (const std::string fault : {"crash discover", "fail open"}) {
    const Outcome outcome = run(fault);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr(fault == "fail open" ? "failed" : "crashed"));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_P(Faults, WhatADriverPrintsStaysOutOfTheResults) {
  const Outcome outcome = run("chatter open");
  EXPECT_THAT(outcome.column("/status"), ElementsAre("ok", "ok", "ok"));
  EXPECT_EQ(outcome.err, "a driver's remark\n");  // Once: no other device was opened.
}

RUN_ON_EACH_DEVICE(Faults);

TEST(Hangs, AMethodThatAlwaysHangsIsGivenUpAndTheOthersRun) {
  const Outcome outcome = run_with_fault(
      "hang launch",
      quick("transfer", all_devices().at(0).id()) +
          "--memory pinned --direction h2d --method kernel,driver --size 1:4 --timeout 2s");
  EXPECT_THAT(outcome.column("/status"),
              ElementsAre("failed", "failed", "failed", "failed", "ok", "ok", "ok", "ok"));
  EXPECT_THAT(outcome.column("/reason").at(3).dump(), HasSubstr("not tried"));
}

#if defined(LINERATE_WITH_CUDA) && defined(LINERATE_WITH_OPENCL)
TEST(BackEnds, OneThatCrashesIsAFindingAndTheOtherStillRuns) {
  const Outcome outcome = run_with_fault("crash cudaGetDeviceCount",
                                         "transfer --memory pinned --method driver --direction h2d "
                                         "--size 4k --max-time 10ms --format json");
  const Json results = outcome.json();
  const bool on_the_cpu = results["devices"].at(0)["kind"] == "cpu";
  EXPECT_EQ(outcome.status, on_the_cpu ? 1 : 0);
  EXPECT_THAT(outcome.column("/status"), Each("ok"));
  EXPECT_EQ(results["findings"].at(0)["level"], on_the_cpu ? "fail" : "warn");
  EXPECT_THAT(outcome.err, HasSubstr("cuda: the worker process crashed"));
}
#endif

}  // namespace
}  // namespace linerate::test
