// Verdicts, comparisons and soaks, through the real binary.

#include "cli/judging.hpp"

#include <fmt/core.h>

#include "support/devices.hpp"
#include "support/property.hpp"
#include "support/recorded.hpp"
#include "support/scratch.hpp"
#include "support/tool.hpp"

namespace linerate::test {
namespace {

using measure::Results;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Links, AreReadAsPeopleWriteThem) {
  expect_property([] {
    const auto generation = draw(1, 6);
    const unsigned width = 1U << draw(0, 5);
    const std::string spelling = *rc::gen::element<std::string>(
        "gen{}x{}", "Gen{} x{}", "PCIe {}.0 x{}", " pcie-gen{}-X{} ", "{}x{}");
    const device::Link link =
        cli::parse_link(fmt::format(fmt::runtime(spelling), generation, width));
    RC_ASSERT(link.generation == generation);
    RC_ASSERT(link.width == width);
  });
  for (const char* text : {"", "gen4", "x16", "4", "gen0x16", "gen4x0", "gen4x15", "gen4x16x2",
                           "gen4.5x8", "nvlink"}) {
    EXPECT_THROW(cli::parse_link(text), cli::UsageError) << text;
  }
}

class Saved : public testing::Test {
 protected:
  void save(const std::string& name, const Results& results) const {
    scratch.write(name, render("json", results));
  }
  [[nodiscard]] Outcome run(const std::string& arguments) const {
    return run_tool(arguments, fmt::format("cd '{}' &&", scratch.root().string()));
  }

  Scratch scratch;
};

TEST_F(Saved, ReportJudgesOnlyWhenAsked) {
  Results narrow = recorded();
  narrow.devices[0].link.width = 8;
  save("r.json", narrow);
  EXPECT_THAT(run("report r.json").out, HasSubstr("Verdict: warn"));
  for (const auto& [flags, status] : {std::pair{"", 0},
                                      {"--strict", 1},
                                      {"--strict --expect-link gen5x8", 0},
                                      {"--expect-link gen5x16", 1}}) {
    EXPECT_EQ(run(fmt::format("report r.json {}", flags)).status, status) << flags;
  }
}

TEST_F(Saved, CompareExitsWithOneForARegressionInEveryFormat) {
  Results node = node_of(2);
  save("old.json", node);
  scale(link_row(node, "h2d", "cuda:1"), 0.9);
  save("new.json", node);
  EXPECT_EQ(run("compare old.json old.json").status, 0);
  EXPECT_EQ(run("compare new.json old.json").status, 0);
  EXPECT_EQ(run("compare old.json new.json --threshold 15").status, 0);
  const Outcome outcome =
      run("compare old.json new.json --output c.json --output c.csv --output c.html");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("slower: cuda:1 transfer (pinned, h2d, driver, 64 MiB)"));
  EXPECT_EQ(Json::parse(scratch.read("c.json"))["comparison"]["regressions"], 1);
  EXPECT_THAT(scratch.read("c.csv"), HasSubstr("GB/s,slower,true,"));
  EXPECT_THAT(scratch.read("c.html"), HasSubstr("Comparison: fail"));
  EXPECT_EQ(run("compare old.json new.json --output new.json").status, 2);

  EXPECT_EQ(run("compare new.json --across cuda:0,CUDA:1").status, 1);
  EXPECT_EQ(run("compare new.json --across cuda:1,cuda:0").status, 0);
  EXPECT_THAT(run("compare new.json --across cuda:0,cuda:7").err,
              HasSubstr("'cuda:7' is not one of cuda:0, cuda:1"));
  EXPECT_EQ(run("compare new.json --across cuda:0").status, 2);
}

TEST_F(Saved, AFleetNamesWhatItCannotReadAndComparesTheRest) {
  for (const char* name : {"a", "b", "c"}) {
    save(fmt::format("fleet/{}.json", name), node_of(1, name));
  }
  scratch.write("fleet/notes.txt", "not a result");
  EXPECT_EQ(run("compare fleet").status, 0);
  EXPECT_EQ(run("compare fleet/*.json --expect-hosts 3").status, 0);
  const Outcome short_of_hosts = run("compare fleet --expect-hosts 4");
  EXPECT_EQ(short_of_hosts.status, 1);
  EXPECT_THAT(short_of_hosts.out, HasSubstr("Expected 4 hosts, and found 3"));

  Results slow = node_of(1, "slow");
  scale(link_row(slow, "d2h"), 0.8);
  save("fleet/slow.json", slow);
  scratch.write("fleet/cut.json", scratch.read("fleet/a.json").substr(0, 999));
  const Outcome outcome = run("compare fleet gone.json --format json");
  EXPECT_EQ(outcome.status, 1);
  const Json fleet = outcome.json()["fleet"];
  EXPECT_THAT(
      fleet["bad_files"].get<std::vector<std::string>>(),
      ElementsAre(AllOf(HasSubstr("cut.json"), HasSubstr("truncated")), HasSubstr("gone.json")));
  EXPECT_EQ(fleet["odd"].at(0)["host"], "slow");
  EXPECT_EQ(run("compare fleet --output fleet/summary.json").status, 2);
  EXPECT_THAT(run("compare .").err, HasSubstr("no .json file"));
}

TEST_F(Saved, ANodeThatHasLostItsDevicesDoesNotKeepItsOldPass) {
  save("mine.json", recorded());
  const Outcome outcome = run_tool(
      "--output mine.json --output 'fleet/{rank}.json' --output node.prom",
      fmt::format(
          "cd '{0}' && env -u OCL_ICD_FILENAMES CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS='{0}'",
          scratch.root().string()));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(scratch.read("mine.json"), render("json", recorded()));
  EXPECT_THAT(scratch.read("node.prom"), testing::ContainsRegex("linerate_verdict[^\n]* 2\n"));
  EXPECT_THAT(run("compare fleet").out,
              AllOf(HasSubstr("Fleet: fail"), HasSubstr("nothing to judge")));
}

class Judged : public OnEachDevice {
 protected:
  [[nodiscard]] static std::string one_row(const std::string& flags) {
    return quick("transfer", GetParam().id(),
                 "--memory pinned --method driver --direction h2d --size 50002 " + flags);
  }

  Scratch scratch;
};

TEST_P(Judged, ABaselineIsComparedStraightAfterTheRun) {
  Json baseline = run_tool(one_row("")).json();
  const double value = baseline["results"][0]["value"];
  for (const auto& [factor, status] : {std::pair{100.0, 1}, {0.01, 0}}) {
    baseline["results"][0].update(
        {{"value", factor * value}, {"interval", {factor * value, factor * value}}});
    scratch.write("old.json", baseline.dump());
    const Outcome outcome =
        run_tool(one_row("--max-time 1s --precision 50% --baseline " + scratch.path("old.json")));
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_EQ(outcome.json()["comparison"]["rows"][0]["verdict"],
              status == 1 ? "slower" : "faster");
    EXPECT_EQ(outcome.rows().size(), 1U);
  }
  EXPECT_EQ(run_tool(one_row(fmt::format("--baseline {0} --output {0}", scratch.path("old.json"))))
                .status,
            2);
}

TEST_P(Judged, StrictRefusesALinkThatIsNotAsExpected) {
  const Outcome outcome = run_tool(one_row("--strict --expect-link gen6x32"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("PCIe 6.0 x32"));
  EXPECT_EQ(outcome.json()["devices"][0]["health"].is_object(), GetParam().is_nvidia());
}

TEST_P(Judged, ASoakVerifiesEveryRound) {
  const Json row = run_tool(one_row("--duration 1s")).rows().at(0);
  EXPECT_EQ(row["status"], "ok");
  EXPECT_GE(row["history"].back()["to_seconds"], 0.9);
  // Only the first worker loses its copies, and the rounds of the next do not make up for that.
  const Outcome spoiled = run_with_fault("spoil copy 50002", one_row("--duration 4s"));
  EXPECT_EQ(spoiled.status, 1);
  EXPECT_THAT(
      spoiled.rows().at(0)["reason"].get<std::string>(),
      AllOf(HasSubstr("wrong data"), HasSubstr("failed in 1 of"), Not(HasSubstr("of 1 rounds"))));
}

TEST_P(Judged, ASoakOfNothingEndsAtOnce) {
  EXPECT_EQ(run_tool(quick("peer", GetParam().id(), "--duration 1h"), "timeout 60").status, 1);
}

RUN_ON_EACH_DEVICE(Judged);

}  // namespace
}  // namespace linerate::test
