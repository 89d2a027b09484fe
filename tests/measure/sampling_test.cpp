// Statistics, and the harness on scripted times.

#include "measure/sampling.hpp"

#include <numeric>
#include <random>
#include <thread>

#include "measure/harness.hpp"
#include "support/devices.hpp"

namespace linerate::measure {
namespace {

using namespace std::chrono_literals;
using Interval = std::array<double, 2>;

Estimate of_one_to(std::size_t count) {
  std::vector<double> samples(count);
  std::iota(samples.rbegin(), samples.rend(), 1);
  return estimate_median(samples);
}

TEST(Median, HasNoIntervalUnderSixSamples) {
  EXPECT_EQ(of_one_to(1).median, 1);
  EXPECT_EQ(of_one_to(4).median, 2.5);
  EXPECT_EQ(of_one_to(5).interval, std::nullopt);
  EXPECT_FALSE(of_one_to(5).within(100));
}

TEST(Median, IntervalHasTheRanksOfTheSignTest) {
  EXPECT_EQ(of_one_to(6).interval, (Interval{1, 6}));
  EXPECT_EQ(of_one_to(9).interval, (Interval{2, 8}));
  EXPECT_EQ(of_one_to(20).interval, (Interval{6, 15}));
  EXPECT_EQ(of_one_to(100).interval, (Interval{40, 61}));
  EXPECT_EQ(of_one_to(10'000).interval, (Interval{4902, 5099}));
}

TEST(Median, IntervalCoversASkewedDistribution) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): tests repeat
  std::lognormal_distribution<double> skewed;  // Its median is 1.
  int covered = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> samples(30);
    std::ranges::generate(samples, [&] { return skewed(random); });
    const Interval interval = estimate_median(samples).interval.value_or(Interval{});
    covered += interval[0] <= 1 && 1 <= interval[1] ? 1 : 0;
  }
  EXPECT_THAT(covered, testing::AllOf(testing::Ge(1880), testing::Le(1960)));
}

TEST(Sampling, CalibrationIgnoresASlowFirstStep) {
  bool first = true;
  const Batch batch = [&](std::uint64_t steps) {
    return std::vector<Seconds>{std::exchange(first, false) ? 1s : steps * 10us};
  };
  EXPECT_THAT(calibrate(batch, {}), testing::AllOf(testing::Ge(400U), testing::Le(500U)));
}

TEST(Sampling, AFigureWithOvertimeTakesAllOfItsTimeAndMoreOnlyIfItIsNoisy) {
  const StopRule rule{.max_time = 20ms, .overtime = 30ms};
  const auto time_for = [&](double noise, const StopRule& own, bool may_go_overtime) {
    const auto start = Clock::now();
    int taken = 0;
    const Batch batch = [&](std::uint64_t) {
      return std::vector<Seconds>{1ms * (1 + noise * (++taken % 2))};
    };
    const std::uint64_t samples = sample(batch, 1, own, may_go_overtime).at(0).samples;
    return std::pair(Clock::now() - start, samples);
  };
  EXPECT_EQ(time_for(0, rule, false).second, 6U);
  EXPECT_GE(time_for(0.02, {.max_time = 20ms, .overtime = 1000h}, true).first, 20ms);
  EXPECT_GE(time_for(0.5, rule, true).first, 50ms);
}

TEST(Sampling, StopsOnceEveryFigureIsPrecise) {
  int taken = 0;
  const Batch batch = [&](std::uint64_t) {
    return std::vector<Seconds>{8ms, ++taken == 3 ? 90ms : 4ms};
  };
  const std::vector<Estimate> estimates = sample(batch, 4, {.max_time = 1h});
  EXPECT_EQ(taken, 9);  // The first count whose interval leaves out one outlier.
  EXPECT_DOUBLE_EQ(estimates.at(0).median, 0.002);
  EXPECT_DOUBLE_EQ(estimates.at(1).median, 0.001);
}

TEST(Sampling, StopsWhenTheTimeIsUp) {
  int taken = 0;
  const Batch batch = [&](std::uint64_t) { return std::vector<Seconds>{++taken * 1ms}; };
  EXPECT_FALSE(sample(batch, 1, {.precision = 1e-9, .max_time = 5ms}).at(0).within(1e-9));
}

TEST(Sampling, AStoppedClockIsAnErrorAndNotAnInfiniteRate) {
  const Batch batch = [](std::uint64_t) { return std::vector<Seconds>{0s}; };
  EXPECT_THROW(sample(batch, calibrate(batch, {}), {}), Error);
}

class Harness : public test::OnEachDevice {
 protected:
  Track sleeper(Seconds time) {
    return {queue.get(), [time] { std::this_thread::sleep_for(time); },
            [this] { log += "prepare "; }, [this] { log += "verify "; },
            [this] { log += "rearm "; }};
  }

  std::string log;
};

TEST_P(Harness, SimultaneousTracksAreTotalledOverOneWindow) {
  const std::vector<Figure> figures = measure_bandwidth(
      {.tracks = {sleeper(1ms), sleeper(100ms)}, .bytes_per_step = 1000, .limit = 63},
      {.max_time = 1ms});
  ASSERT_EQ(figures.size(), 3U);
  EXPECT_DOUBLE_EQ(figures[2].value, 2 * std::min(figures[0].value, figures[1].value));
  EXPECT_LE(figures[1].value, 1000 / 0.1 / 1e9);
  EXPECT_EQ(figures[0].limit, 63);
  EXPECT_EQ(figures[2].limit, 126);
  EXPECT_EQ(log, "prepare prepare verify verify rearm rearm verify verify ");
  EXPECT_EQ(figures[0].extras.at("uneven"), true);
}

TEST_P(Harness, AFigureAboveItsLimitIsImplausibleUnlessCached) {
  Workload workload{.tracks = {sleeper(1ms)}, .bytes_per_step = 1024 * GiB, .limit = 63};
  const auto implausible = [&] {
    return measure_bandwidth(workload, {.max_time = 1ms}).at(0).extras.at("implausible");
  };
  EXPECT_EQ(implausible(), true);
  workload.cache_resident = true;
  EXPECT_EQ(implausible(), false);
}

RUN_ON_EACH_DEVICE(Harness);

}  // namespace
}  // namespace linerate::measure
