#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <linerate/error.hpp>

#include "device/link.hpp"
#include "report/json.hpp"
#include "report/load.hpp"
#include "report/sweeps.hpp"
#include "support/recorded.hpp"
#include "support/scratch.hpp"

namespace linerate::report {
namespace {

using measure::Results;
using measure::Row;
using measure::Status;
using test::render;
using testing::AllOf;
using testing::HasSubstr;

// A transfer that costs 3 us and then runs at 50 GB/s.
Row row_of(std::uint64_t bytes) {
  const double seconds = 3e-6 + static_cast<double>(bytes) / 50e9;
  const double value = static_cast<double>(bytes) / seconds / 1e9;
  return {.id = {"transfer",
                 "driver",
                 "cuda:0",
                 {{"memory", "pinned"}, {"direction", "h2d"}, {"bytes", bytes}}},
          .verified = true,
          .unit = "GB/s",
          .counts = "payload",
          .better = "higher",
          .figure = {value,
                     {{value / 1.01, value}},
                     6,
                     63.0,
                     {{"seconds", seconds}, {"host_numa_nodes", {1}}}}};
}

Results example() {
  Results results{.version = "0.1.0",
                  .host = {{"name", "node7"}},
                  .devices = {{.name = "GPU",
                               .driver = "580",
                               .numa_node = 0,
                               .link = device::pcie_link(5, 16),
                               .abilities = {device::Ability::register_host}}},
                  .rows = {row_of(1), row_of(2 * MiB), row_of(5 * GiB), row_of(100 * GiB)}};
  results.rows[0].figure.extras["converged"] = false;
  results.rows[3].status = Status::skipped;
  results.rows[3].reason = "too large, by far";
  results.rows[3].verified = false;
  results.rows[3].figure = {};
  return results;
}

Results load_text(const std::string& text) {
  const test::Scratch scratch;
  scratch.write("r.json", text);
  return load(scratch.path("r.json"));
}

TEST(Table, ShowsSharesOfTheCopyWhereARowHasOne) {
  Results results = example();
  results.rows.resize(2);
  for (Row& row : results.rows) {
    row.id = {"transpose", "naive", "cuda:0", {{"cols", 7}, {"element_bytes", 2}, {"rows", 5}}};
    row.counts = "read+written";
    row.figure = {30, {{30, 30}}, 6, 60.0, {{"seconds", 1e-3}}};
  }
  results.rows[0].figure.extras["share_of_copy"] = 0.75;
  EXPECT_THAT(render("table", results), HasSubstr(R"(bytes read plus bytes written
  rows  cols  element  method  GB/s  spread  of copy  of limit     each
     5     7      2 B  naive   30.0    0.0%      75%       50%  1.00 ms
     5     7      2 B  naive   30.0    0.0%        -       50%  1.00 ms
)"));
}

TEST(Table, IsAlignedAndGrouped) {
  EXPECT_EQ(render("table", example()), R"(linerate 0.1.0 on node7

cuda:0  GPU, driver 580, PCIe 5.0 x16, limit 63.0 GB/s, NUMA node 0

transfer, in GB/s (10^9 bytes a second); payload counted once
  memory  direction  method     size      GB/s  spread  of limit     each
  pinned  h2d        driver      1 B  0.000333    1.0%        0%  3.00 us  ~
  pinned  h2d        driver    2 MiB      46.7    1.0%       74%  44.9 us
  pinned  h2d        driver    5 GiB      50.0    1.0%       79%   107 ms
  pinned  h2d        driver  100 GiB  skipped: too large, by far
  ~ time ran out before the precision was reached; raise --max-time
  Host memory lay on NUMA node 1.

  memory  direction  method  fixed cost  peak GB/s     at  90% of peak from
  pinned  h2d        driver     3.00 us       50.0  5 GiB             2 MiB

Verdict: warn. 1 warning, with 3 verified figures.
  warn: cuda:0 is on NUMA node 0, and its host memory lay on node 1.
     -> Give the process the CPUs and memory of the GPU's node, as with numactl or the scheduler's
        binding. `linerate transfer --numa all` shows the cost.
  note: On cuda:0, pinned transfers are efficient from 2 MiB, the smallest size tried that has 90%
        of their 50.0 GB/s. Each costs 3.00 us, however small.
     -> Merge smaller ones, or pass them as one list to linerate::copy_blocks.
)");
}

TEST(Table, StaysWithinThePageWhateverItHolds) {
  Results results = example();
  results.host["name"] = std::string(150, 'n') + "\x1b[31m";
  results.rows.push_back(row_of(4 * GiB + 1));
  results.rows[3].reason = std::string(120, 'x') + " and\nmore";
  for (Row& row : results.rows) {
    row.id.method = "linerate";
    row.id.params.update({{"memory", "write-combined"},
                          {"direction", "duplex"},
                          {"part", "sum"},
                          {"idle_seconds", 0.1},
                          {"numa", 1}});
    row.figure.extras["implausible"] = true;
  }
  const std::string table = render("table", results);
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) {
    EXPECT_LE(line.size(), 100U) << line;
  }
  EXPECT_THAT(table, AllOf(HasSubstr("write-combined"), HasSubstr("4294967297 B"),
                           HasSubstr("implausible"), Not(HasSubstr("\x1b"))));
}

TEST(Sweeps, GiveNoFixedCostFromLargeSizesAlone) {
  const std::vector<Sweep> sweeps = summarise_sweeps({row_of(GiB), row_of(256 * MiB)});
  ASSERT_EQ(sweeps.size(), 1U);
  EXPECT_EQ(sweeps[0].fixed_cost, std::nullopt);
  EXPECT_EQ(sweeps[0].near_peak_bytes, 256 * MiB);
  EXPECT_TRUE(summarise_sweeps({row_of(GiB)}).empty());
}

TEST(Sweeps, FindTheFixedCostFromAnySmallSize) {
  for (const std::uint64_t smallest : {1 * KiB, 128 * KiB}) {
    const auto cost = summarise_sweeps({row_of(smallest), row_of(4 * smallest)}).at(0).fixed_cost;
    EXPECT_NEAR(cost.value_or(Seconds{}).count(), 3e-6, 1e-12);
  }
}

TEST(Sweeps, LeaveOutImplausibleRows) {
  Row wild = row_of(GiB);
  wild.figure.value = 250'000;
  wild.figure.extras["implausible"] = true;
  EXPECT_EQ(summarise_sweeps({row_of(KiB), row_of(MiB), wild}).at(0).peak_bytes, MiB);
}

TEST(Json, KeepsFieldsThatItDoesNotKnow) {
  Json edited = to_json(example());
  edited["rack"] = "B7";
  edited["results"][0]["remark"] = "warm day";
  EXPECT_EQ(to_json(load_text(edited.dump())), edited);
}

TEST(Json, RowsHaveTheFieldsOfTheContract) {
  EXPECT_EQ(to_json(example())["results"][3], Json::parse(R"({
    "benchmark": "transfer", "method": "driver", "device": "cuda:0",
    "params": {"memory": "pinned", "direction": "h2d", "bytes": 107374182400},
    "status": "skipped", "reason": "too large, by far", "verified": false, "value": null,
    "unit": "GB/s", "counts": "payload", "better": "higher", "interval": null, "samples": 0,
    "limit": null})"));
}

TEST(Json, ReadsBackWholeHoweverItWasResaved) {
  const std::string saved = render("json", example());
  EXPECT_EQ(render("json", load_text(saved)), saved);
  const std::string sorted_with_mark =
      "\xef\xbb\xbf" + nlohmann::json::parse(saved).dump() + "\r\n";
  EXPECT_EQ(nlohmann::json::parse(render("json", load_text(sorted_with_mark))),
            nlohmann::json::parse(saved));
  EXPECT_EQ(render("table", load_text(sorted_with_mark)), render("table", example()));
}

TEST(Json, SurvivesANameThatIsNotUtf8) {
  Results results = example();
  results.devices[0].name = "GPU\xff";
  EXPECT_EQ(load_text(render("json", results)).devices.at(0).name, "GPU\xef\xbf\xbd");
}

TEST(Load, NamesTheFileAndTheCause) {
  const std::string saved = render("json", example());
  std::string many_fields;
  for (int field = 0; field < 1000; ++field) {
    many_fields += fmt::format(R"("{}": 0, )", field);
  }
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {saved.substr(0, 500), "truncated"},
           {saved + "and more", "parse error"},
           {"", "empty"},
           {"host,value\n[a],1\n", "not a linerate result"},
           {R"({"name": "other"})", "not a linerate result"},
           {R"({"linerate": 1, )" + many_fields + R"("last": 1})", "more than 1000 fields"},
           {"[1, 2]", "not a linerate result"},
           {R"({"schema": 2, "linerate": "9"})", "schema 2"},
           {R"({"schema": 1, "linerate": "0.1.0"})", "'complete' not found"},
           {std::string(100'000, '['), "nested"}}) {
    EXPECT_THAT([&text = text] { load_text(text); }, testing::ThrowsMessage<InvalidArgument>(AllOf(
                                                         HasSubstr("r.json"), HasSubstr(cause))));
  }
}

TEST(Csv, HasAColumnForEachParamAndField) {
  const std::string csv = render("csv", example());
  EXPECT_THAT(
      csv,
      testing::StartsWith(
          "host,benchmark,method,device,memory,direction,bytes,status,reason,verified,value,unit,"
          "counts,better,interval_low,interval_high,samples,limit,seconds,"));
  EXPECT_THAT(csv, HasSubstr("\nnode7,transfer,driver,cuda:0,pinned,h2d,107374182400,skipped,"
                             "\"too large, by far\",false,,GB/s,payload,higher,,,0,,"));
}

TEST(Csv, TextStaysText) {
  Results results = example();
  results.host["name"] = "=HYPERLINK(\"x\")";
  EXPECT_THAT(render("csv", results), HasSubstr("\n\"'=HYPERLINK(\"\"x\"\")\",transfer"));
}

}  // namespace
}  // namespace linerate::report
