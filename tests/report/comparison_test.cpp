#include "report/compare/comparison.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "report/compare/comparison_text.hpp"
#include "report/json.hpp"
#include "report/names.hpp"
#include "report/yardsticks.hpp"
#include "support/property.hpp"
#include "support/recorded.hpp"

namespace linerate::report {
namespace {

using namespace test;
using measure::Results;
using measure::Row;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Comparison compared(const Results& before, const Results& after, double threshold = 0.05) {
  return compare_runs({"old.json", &before}, {"new.json", &after}, threshold);
}

// Of the rows that are not the same, and were not skipped both times.
std::vector<std::string> changes(const Results& before, const Results& after,
                                 double threshold = 0.05) {
  std::vector<std::string> names;
  for (const Match& match : compared(before, after, threshold).matches) {
    if (match.change != Change::same &&
        (match.change != Change::skipped || match.is_regression())) {
      names.push_back(name_of(match.change));
    }
  }
  return names;
}

TEST(Comparison, CallsARowByItsIntervals) {
  struct Example {
    std::array<double, 3> after;  // Low, value, high; against 99, 100, 101.
    const char* higher_is_better;
    const char* lower_is_better;
  };
  for (const auto& [figures, if_higher, if_lower] :
       {Example{{92, 93, 94}, "slower", "faster"}, Example{{107, 108, 109}, "faster", "slower"},
        Example{{93, 94, 95}, "unclear", "unclear"}, Example{{40, 50, 98}, "unclear", "unclear"},
        Example{{97, 98, 99}, "same", "same"}}) {
    for (const char* method : {"read", "latency"}) {
      Results before = recorded();
      before.rows = {row_in(before, "memory", method)};
      before.rows[0].figure = {100, {{99, 101}}};
      Results after = before;
      after.rows[0].figure = {figures[1], {{figures[0], figures[2]}}};
      EXPECT_EQ(name_of(compared(before, after).matches.at(0).change),
                before.rows[0].better == "lower" ? if_lower : if_higher)
          << figures[1];
    }
  }
}

TEST(Comparison, NeedsBothIntervalsAndTheThreshold) {
  const Results before = recorded();
  Results after = before;
  scale(link_row(after, "h2d"), 0.85);
  EXPECT_THAT(changes(before, after), ElementsAre("slower"));
  EXPECT_THAT(changes(before, after, 0.2), IsEmpty());
  link_row(after, "h2d").figure.interval.reset();
  EXPECT_THAT(changes(before, after), ElementsAre("unclear"));
  scale(link_row(after, "h2d"), 0.5);
  EXPECT_THAT(table(compared(before, after)), HasSubstr("unclear: cuda:0 transfer (pinned, h2d"));
}

TEST(Comparison, CatchesATenthLessInAnyLargePinnedTransfer) {
  const Results before = recorded();
  int edited = 0;
  for (std::size_t at = 0; at < before.rows.size(); ++at) {
    if (const Row& row = before.rows[at]; row.id.benchmark == "transfer" &&
                                          row.param("memory") == "pinned" &&
                                          row.param("bytes") >= 64 * MiB) {
      Results after = before;
      after.rows[at].figure.value *= 0.9;  // Alone, as by hand.
      EXPECT_THAT(changes(before, after), ElementsAre("slower")) << at;
      ++edited;
    }
  }
  EXPECT_EQ(edited, 10);
}

TEST(Comparison, ABusyHostIsNoRegressionAndHidesNoLargeOne) {
  const Results before = recorded("h100-busy-first.json");
  Results after = recorded("h100-busy-second.json");
  const Comparison as_run = compared(before, after);
  EXPECT_TRUE(as_run.passes());
  EXPECT_THAT(allowance_note(as_run), HasSubstr("unsteady host"));
  // By its intervals alone, this row would be slower.
  const Row& dipped = row_in(after, "concurrent", "driver", {{"direction", "h2d"}});
  const Match& match = *std::ranges::find(as_run.matches, &dipped, &Match::after);
  EXPECT_LT(dipped.bounds()[1], 0.95 * match.before->bounds()[0]);

  scale(row_in(after, "dispatch", "host"), 0.7);
  scale(link_row(after, "d2h"), 0.9);
  EXPECT_EQ(compared(before, after).regressions(), 2U);
}

TEST(Comparison, RealChangesInManyRowsAreNotTakenForUnrest) {
  Results before = recorded();
  for (Row& row : before.rows) {
    row.figure.interval = {0.999 * row.figure.value, 1.001 * row.figure.value};
  }
  Results after = before;
  std::size_t slowed = 0;
  for (Row& row : after.rows) {
    if (row.is_ok() && is_paced_by_host(row)) {
      scale(row, 0.9 - 0.02 * static_cast<double>(slowed++));
    }
  }
  EXPECT_EQ(compared(before, after).regressions(), slowed);
}

TEST(Comparison, ARowThatPassedMustStillPass) {
  const Results good = recorded();
  Results bad = good;
  fail(bad.rows[0], "wrong data");
  bad.rows[1].status = measure::Status::skipped;
  bad.rows[2].id.params["bytes"] = 1;
  EXPECT_THAT(changes(good, bad), ElementsAre("failed", "skipped", "missing", "added"));
  EXPECT_EQ(compared(good, bad).regressions(), 3U);
  EXPECT_THAT(table(compared(good, bad)),
              AllOf(HasSubstr("Comparison: fail. 3 regressions"), HasSubstr("MiB): wrong data")));

  bad.rows[2] = good.rows[2];
  bad.rows.pop_back();
  EXPECT_THAT(changes(bad, good), ElementsAre("recovered", "recovered", "added"));
  EXPECT_TRUE(compared(bad, good).passes());
}

TEST(Comparison, OtherModelsDoNotMatch) {
  const Results before = node_of(1, "a");
  Results after = node_of(1, "b");
  EXPECT_TRUE(compared(before, after).passes());
  after.devices[0].name = "NVIDIA H200";
  EXPECT_FALSE(compared(before, after).passes());
  EXPECT_THAT(summary_of(compared(before, after)), HasSubstr("No rows match"));
}

// Each GPU also has a place in a set, and in a duplex pair.
Results node_in_order(const std::vector<unsigned>& gpus) {
  Results node = node_of(static_cast<unsigned>(gpus.size()));
  const auto speed_of = [&](const std::string& id) {
    return 1 + gpus.at(std::stoul(id.substr(5)));
  };
  for (Row& row : std::vector(node.rows)) {
    if (row.id.benchmark == "peer" && row.id.device < row.param("peer")) {
      row.id.params.update({{"pattern", "duplex"}, {"part", "to-peer"}});
      node.rows.push_back(row);
      row.id.params["part"] = "from-peer";
      node.rows.push_back(row);
    }
  }
  for (device::Info& info : node.devices) {
    info.uuid = std::to_string(gpus[info.index]);
    Row member = node.rows.front();
    member.id = {
        "concurrent", "driver", info.id(), {{"set", "0:h2d 1:h2d 2:h2d"}, {"index", info.index}}};
    node.rows.push_back(member);
  }
  for (Row& row : node.rows) {
    scale(row, speed_of(row.param("part") == "from-peer" ? row.param("peer").get<std::string>()
                                                         : row.id.device));
  }
  return node;
}

TEST(Comparison, FollowsDevicesByUuidAndIgnoresEveryOrder) {
  const Results before = node_in_order({0, 1, 2});
  expect_property([&] {
    std::vector<unsigned> order{0, 1, 2};
    for (std::uint64_t turns = draw(0, 5); turns > 0; --turns) {
      std::ranges::next_permutation(order);
    }
    Results after = node_in_order(order);
    std::ranges::rotate(after.rows, after.rows.begin() + static_cast<std::ptrdiff_t>(
                                                             draw(0, after.rows.size() - 1)));
    for (Row& row : after.rows) {  // As `jq -S` would, and a tool that knows only floating point.
      row.id.params = Json::parse(nlohmann::json(row.id.params).dump());
      if (row.param("bytes").is_number()) {
        row.id.params["bytes"] = row.param("bytes").get<double>();
      }
    }
    RC_ASSERT(changes(before, after).empty());
  });
}

TEST(Comparison, ShowsWhatDiffersInTheSetUps) {
  const Results before = recorded();
  Results after = before;
  after.host["time"] = "later";
  EXPECT_THAT(compared(before, after).differences, IsEmpty());
  after.host["system"] = "Linux 9";
  after.devices[0].driver = "999";
  after.devices[0].link.width = 8;
  EXPECT_THAT(table(compared(before, after)), AllOf(HasSubstr("host.system: Linux 6"),
                                                    HasSubstr("cuda:0 driver: 580.178.04 -> 999"),
                                                    HasSubstr("cuda:0 link.width: 16 -> 8")));
}

TEST(Comparison, OfTwoDevicesLeavesOutWhatTheyDoTogether) {
  Results node = node_of(3);
  scale(link_row(node, "h2d", "cuda:2"), 0.8);
  const Results first = part_of(node, node.devices[0]);
  const Results last = part_of(node, node.devices[2]);
  const Comparison comparison = compare_devices({"cuda:0", &first}, {"cuda:2", &last}, 0.05);
  EXPECT_EQ(comparison.compared(), comparison.matches.size());
  EXPECT_EQ(comparison.regressions(), 1U);
}

}  // namespace
}  // namespace linerate::report
