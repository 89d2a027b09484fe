#include <map>
#include <set>

#include <fmt/core.h>

#include "benchmarks/benchmarks.hpp"
#include "cli/plan.hpp"
#include "measure/dispatch/dispatcher.hpp"
#include "support/devices.hpp"
#include "support/property.hpp"
#include "support/scratch.hpp"
#include "support/tool.hpp"

namespace linerate::test {
namespace {

using device::Ability;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class DispatchCommand : public OnEachDevice {
 protected:
  static std::string command(const std::string& arguments) {
    return fmt::format("dispatch --device {} --max-time 5ms --format json {}", info().id(),
                       arguments);
  }
};

TEST_P(DispatchCommand, RunsEveryChildOnceByEachMethodThatTheDeviceHas) {
  const Scratch scratch;
  const Outcome outcome = run_tool(command("--threads 1,300 --output " + scratch.path("r.txt")));
  ASSERT_EQ(outcome.status, 0) << outcome.err << outcome.out;
  ASSERT_EQ(outcome.rows().size(), 13U);
  const std::map<std::string, bool> able{{"device", info().can(Ability::device_enqueue)},
                                         {"fire-and-forget", info().backend == Backend::cuda},
                                         {"tail", info().backend == Backend::cuda}};
  for (const Json& row : outcome.rows()) {
    SCOPED_TRACE(row.dump());
    const std::string method = row["method"];
    EXPECT_EQ(row["unit"], "M/s");
    EXPECT_EQ(row["counts"], method == "work-queue" ? "tasks" : "launches");
    if (row["status"] == "skipped") {
      EXPECT_TRUE(able.contains(method) ? !able.at(method)
                                        : row["reason"] == "this device has no command buffers");
      continue;
    }
    EXPECT_TRUE(!able.contains(method) || able.at(method));
    EXPECT_EQ(row["dispatched"], row["params"]["threads"]);
    EXPECT_EQ(row["executed"], row["dispatched"]);
    EXPECT_EQ(row["refused"], 0);
    EXPECT_DOUBLE_EQ(row["value"].get<double>() * row["seconds"].get<double>(), 1e-6);
    EXPECT_EQ(row.contains("p99_seconds"), method == "round-trip");
    EXPECT_EQ(row.contains("cpu_seconds"), method == "host" || method == "graph");
  }
  const std::vector<Json> times = outcome.column("/seconds");
  EXPECT_THAT(
      scratch.read("r.txt"),
      testing::ContainsRegex("task length.*work-queue +" +
                             format_duration(Seconds(std::min(times[6], times[12]).get<double>())) +
                             "\n\nVerdict"));
}

TEST_P(DispatchCommand, CountsOnlyTheChildrenThatAFullQueueTook) {
  const Outcome outcome =
      run_tool(command("--threads 5000 --queue-size 16k --method device,work-queue"));
  ASSERT_EQ(outcome.status, 0) << outcome.err << outcome.out;
  const Json launches = outcome.rows().at(0);
  if (info().backend == Backend::cuda) {  // Intel's runtime takes any number.
    EXPECT_GT(launches["refused"], 0);
    EXPECT_GE(launches["executed"], 128);
  }
  const Json tasks = outcome.rows().at(1);
  EXPECT_EQ(tasks["executed"], 4096);
  EXPECT_EQ(tasks["refused"], 904);
}

TEST_P(DispatchCommand, FailsARowWhoseLaunchesAreLost) {
  const Outcome outcome = run_with_fault(
      "tire launch",
      command(
          "--threads 64 --method round-trip,host,work-queue --max-time 50ms --precision 0.0001%"));
  EXPECT_EQ(outcome.status, 1);
  for (const Json& reason : outcome.column("/reason")) {
    EXPECT_THAT(reason.dump(), HasSubstr("wrong count"));
  }
}

RUN_ON_EACH_DEVICE(DispatchCommand);

class Dispatchers : public OnEachDevice {};

TEST_P(Dispatchers, RunEachTaskOnceForAnyCountAndQueue) {
  const measure::Topology topology;
  measure::Bench bench(info(), topology, {});
  expect_property([&] {
    const std::uint64_t count = draw_size(11);
    const std::uint64_t room = draw(0, 1) == 0 ? count : draw(1, count);
    const std::uint64_t steps = draw(1, 3);
    RC_ASSERT(measure::dispatch_as_tasks(bench, count, 4 * room)->run(steps).runs == steps * room);
  });
}

TEST_P(Dispatchers, GiveAPercentileOfAHundredRoundTripsOrMore) {
  const measure::Topology topology;
  measure::Bench bench(info(), topology, {});
  const auto trips = measure::dispatch_round_trips(bench);
  trips->run(99);
  EXPECT_EQ(trips->extras()["p99_seconds"], nullptr);
  trips->forget();
  const Seconds median = trips->run(100).time / 100;
  EXPECT_GT(trips->extras()["p99_seconds"], median.count());
}

TEST_P(Dispatchers, MakeALongStepOfSeveralBatches) {
  const measure::Topology topology;
  measure::Bench bench(info(), topology, {});
  EXPECT_EQ(measure::dispatch_from_host(bench, 8193, false)->run(2).runs, 2 * 8193U);
}

TEST_P(Dispatchers, NoticeAChildThatRanTwiceWhileAnotherWasLost) {
  measure::Children children(*queue, 3);
  const std::vector<std::uint32_t> counts{1, 0, 2, 0, 0, 0};
  queue->write_and_wait(children.counts(), counts.data());
  EXPECT_THAT([&] { children.take_runs(1); }, testing::ThrowsMessage<measure::WrongData>(HasSubstr(
                                                  "parent 1 dispatched 1, of which 2 ran")));
}

RUN_ON_EACH_DEVICE(Dispatchers);

// A route that takes a second for a step of ten children, and refuses six of them.
class Refusing final : public measure::Dispatcher {
 public:
  explicit Refusing(measure::Bench& bench) : Dispatcher(bench, 1, 10) {}

 private:
  Seconds time(std::uint64_t steps) override {
    steps_ += static_cast<std::uint32_t>(steps);
    const std::array so_far{4 * steps_, 6 * steps_};
    queue().write_and_wait(counts(), so_far.data());
    queue().finish();
    return Seconds(static_cast<double>(steps));
  }

  std::uint32_t steps_ = 0;
};

TEST(DispatchRate, LeavesOutRefusedChildren) {
  const measure::Topology topology;
  measure::Bench bench(all_devices().front(), topology, {});
  Refusing route(bench);
  const measure::Figure figure = measure::measure_dispatch(route, 10, {});
  EXPECT_DOUBLE_EQ(figure.value, 4e-6);
  EXPECT_EQ(figure.extras["executed"], 4);
  EXPECT_EQ(figure.extras["refused"], 6);
}

std::vector<std::pair<std::uint64_t, std::uint64_t>> grid_for(std::uint64_t max_queue_bytes) {
  const cli::Plan plan = cli::make_plan(
      {.command = "dispatch", .flags = {{"--grid", {}}, {"--method", {"device"}}}}, {});
  std::vector<std::pair<std::uint64_t, std::uint64_t>> points;
  for (const measure::Case& asked : plan.requests.at(0).cases_for(
           std::array{device::Info{.max_queue_bytes = max_queue_bytes}})) {
    points.emplace_back(asked.params["threads"], asked.params["queue_bytes"]);
  }
  return points;
}

TEST(DispatchGrid, GrowsThreadsWithTheQueueAndDropsDuplicates) {
  const auto points = grid_for(0);
  ASSERT_EQ(points.size(), 48U);
  EXPECT_THAT(std::span(points).first(8),
              ElementsAre(Pair(64, 16 * KiB), Pair(64, 512 * KiB), Pair(128, MiB),
                          Pair(256, 2 * MiB), Pair(512, 4 * MiB), Pair(1024, 8 * MiB),
                          Pair(2048, 16 * MiB), Pair(128, 16 * KiB)));
  EXPECT_THAT(points.back(), Pair(131072, 16 * MiB));
}

TEST(DispatchGrid, ClampsTheQueueBeforeItDerivesTheThreads) {
  const auto points = grid_for(MiB);
  EXPECT_EQ(std::set(points.begin(), points.end()).size(), points.size());
  EXPECT_THAT(points, Each(Pair(testing::Le(8192), testing::Le(MiB))));
  EXPECT_THAT(points, Contains(Pair(8192, MiB)));
}

TEST(DispatchUsage, NamesWhatCannotBeMeant) {
  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {"--threads 0", "--threads: '0'"},
           {"--threads 2M", "--threads is 2097152"},
           {"--queue-size 64", "at least 128 B"},
           {"--grid --threads 64", "--grid stands in place of --threads"},
           {"--method cdp", "fire-and-forget"}}) {
    const Outcome outcome = run_tool("dispatch " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(Percentile, IsTheLeastSampleThatEnoughDoNotExceed) {
  std::vector<double> samples(200);
  std::ranges::generate(samples, [at = 0]() mutable { return at++ * 37 % 200 + 1; });
  EXPECT_EQ(measure::percentile(samples, 99), 198);
  EXPECT_EQ(measure::percentile(samples, 50), 100);
  EXPECT_EQ(measure::percentile({7}, 99), 7);
}

}  // namespace
}  // namespace linerate::test
