// The benchmark that the architecture page shows.

#include "measure/bench.hpp"
#include "measure/benchmark.hpp"
#include "support/devices.hpp"

namespace linerate::benchmarks {

measure::Benchmark split();

namespace {

using ExampleBenchmark = testing::TestWithParam<device::Info>;

TEST_P(ExampleBenchmark, EachMethodIsVerified) {
  const measure::Topology topology;
  measure::Bench bench(GetParam(), topology, {.max_time = Seconds(0.01)});
  for (const std::string& method : split().methods) {
    const measure::Case asked{.method = method, .params = {{"bytes", 1'000'003}, {"parts", 77}}};
    const measure::Row row = measure_rows(split(), asked, std::array{&bench}).at(0);
    EXPECT_TRUE(row.verified) << row.reason;
    EXPECT_GT(row.figure.value, 0);
  }
}

RUN_ON_EACH_DEVICE(ExampleBenchmark);

}  // namespace
}  // namespace linerate::benchmarks
