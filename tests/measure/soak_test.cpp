#include "measure/soak.hpp"

#include <functional>
#include <numeric>

#include <gmock/gmock.h>

#include "report/findings/findings.hpp"
#include "report/json.hpp"
#include "report/trend_text.hpp"
#include "support/property.hpp"
#include "support/recorded.hpp"

namespace linerate::measure {
namespace {

using namespace test;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

// One round a second of the recorded upload, at that share of 50 GB/s, and through a file's JSON.
Results soaked(int rounds, const std::function<double(int)>& share_at,
               const char* better = "higher") {
  static const Results original = recorded();
  Results results = original;
  Row row = link_row(results, "h2d");
  row.better = better;
  scale(row, 50 / row.figure.value);
  Soak soak;
  for (int round = 1; round <= rounds; ++round) {
    Row next = row;
    scale(next, share_at(round));
    soak.add(next, Seconds(round));
  }
  results.rows = soak.rows(0.01);
  return report::results_from_json(report::to_json(results));
}

TEST(Soak, KeepsEveryRoundAndTheWorstInABoundedHistory) {
  expect_property([] {
    const auto rounds = static_cast<int>(draw_size(11));
    const auto dip_at = static_cast<int>(draw(1, rounds));
    const std::vector<Period> history =
        soaked(rounds, [&](int round) { return round == dip_at ? 0.5 : 1; })
            .rows.at(0)
            .figure.history;
    RC_ASSERT(history.size() <= Soak::most_periods);
    double next = 1;
    double sum = 0;
    for (const Period& period : history) {
      RC_ASSERT(period.from_seconds == next);
      next += static_cast<double>(period.rounds);
      sum += period.mean * static_cast<double>(period.rounds);
    }
    RC_ASSERT(next == rounds + 1);
    RC_ASSERT(std::abs(sum - (50 * rounds - 25)) < 1e-6);
    RC_ASSERT(std::ranges::min(history, {}, &Period::worst).worst_seconds == dip_at);
  });
}

TEST(Soak, ASteadyFigureHasNoTrend) {
  const Results results = soaked(600, [](int round) { return 1 + 0.04 * std::sin(round * round); });
  EXPECT_THAT(report::find_trends(results.rows), IsEmpty());
  EXPECT_NEAR(results.rows.at(0).figure.value, 50, 0.5);
  EXPECT_THAT(render("table", results),
              AllOf(HasSubstr("600 rounds"), HasSubstr("No figure drifted or dipped")));
}

TEST(Soak, GivesEachDipWithItsTime) {
  const Results results =
      soaked(5000, [](int round) { return round == 75 || round == 3725 ? 0.6 : 1; });
  EXPECT_THAT(report::find_all(results).front().message,
              HasSubstr("dipped from 50.0 GB/s to 30.0 at 0:01:15, 30.0 at 1:02:05"));
  EXPECT_EQ(report::to_json(results)["trends"][0]["dips"].size(), 2U);
  EXPECT_THAT(report::find_trends(soaked(
                                      99, [](int round) { return round == 9 ? 0.6 : 1; }, "lower")
                                      .rows),
              IsEmpty());
  EXPECT_EQ(report::find_trends(soaked(
                                    99, [](int round) { return round == 9 ? 1.6 : 1; }, "lower")
                                    .rows)
                .size(),
            1U);
}

TEST(Soak, GivesADriftWithItsStartAndCallsItNoDip) {
  const Results results = soaked(600, [](int round) { return round > 400 ? 0.8 : 1; });
  const report::Trend trend = report::find_trends(results.rows).at(0);
  EXPECT_THAT(trend.dips, IsEmpty());
  EXPECT_THAT(report::find_all(results).front().message,
              HasSubstr("drifted from 50.0 to 40.0 GB/s (-20%), from 0:06:41 on"));
  EXPECT_THAT(render("html", results), HasSubstr(R"("across":"seconds")"));
}

TEST(Soak, OneFailedRoundFailsTheRowAndASkippedOneDoesNot) {
  const Row good = recorded().rows.front();
  Row bad = good;
  fail(bad, "wrong data");
  Row skipped = bad;
  skipped.status = Status::skipped;
  Soak soak;
  for (const Row& row : {skipped, good, skipped}) {
    soak.add(row, Seconds(1));
  }
  EXPECT_EQ(soak.rows(0.01).at(0).figure.value, good.figure.value);
  soak.add(bad, Seconds(90));
  soak.add(good, Seconds(91));
  EXPECT_EQ(soak.rows(0.01).at(0).reason, "at 0:01:30: wrong data (failed in 1 of 5 rounds)");
  EXPECT_EQ(soak.rows(0.01).at(0).status, Status::failed);
}

}  // namespace
}  // namespace linerate::measure
