// The page, the metrics, and a file of the first release.

#include <fstream>
#include <set>
#include <sstream>

#include <gmock/gmock.h>

#include "report/compare/fleet.hpp"
#include "report/format.hpp"
#include "report/json.hpp"
#include "support/recorded.hpp"

namespace linerate::report {
namespace {

using namespace test;
using measure::Results;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

Results with_names(const std::string& name, unsigned gpus = 2) {
  Results node = node_of(gpus, name);
  node.devices[0].name = node.devices[0].driver = node.devices[0].pci_address = name;
  node.rows[1].id.method = name;
  for (measure::Row& row : node.rows) {
    row.id.params[name] = name;
  }
  fail(node.rows[0], name);
  return node;
}

TEST(SchemaOne, OpensWhole) {
  const Json saved = Json::parse(std::ifstream(recorded_path("h100-schema1.json")));
  const Json today = to_json(recorded("h100-schema1.json")).flatten();
  const Json fields = saved.flatten();
  for (const auto& [pointer, value] : fields.items()) {
    if (pointer != "/findings") {
      EXPECT_EQ(today.value(pointer, Json("lost")), value) << pointer;
    }
  }
}

TEST(Page, StartsWithTheVerdictAndHasEveryPicture) {
  const std::string page = render("html", node_of(2));
  std::size_t at = 0;
  for (const char* part :
       {"Verdict: pass", "Host and device", R"("limit":63.01)", "Memory hierarchy", "main memory",
        "Transpose ladder", "Dispatch costs", "Peer matrix", "Every figure", "Chart.js"}) {
    at = page.find(part, at);
    ASSERT_NE(at, std::string::npos) << part;
  }
  EXPECT_THAT(page, AllOf(HasSubstr("default-src 'none'"), Not(HasSubstr(" src=")),
                          Not(HasSubstr("href=\"http"))));
}

TEST(Page, KeepsNamesAsTextInEveryKindOfPage) {
  const std::string name = "</script><img x=\"1\" y='2'>&lt;\xff";
  const std::vector<Results> runs{with_names(name), with_names(name, 1)};
  const std::vector<Side> sides{{name, runs.data()}, {name, &runs.back()}};
  const Comparison comparison = compare_runs(sides[0], sides[1], 0.05);
  FleetCensus census;
  census.add(name, runs[0]);
  census.add_unreadable(name);
  const Fleet fleet = judge_fleet(census, 0.05);
  for (const Report& report : {Report{.runs = {sides[0]}}, Report{.runs = sides},
                               Report{.comparison = &comparison}, Report{.fleet = &fleet}}) {
    EXPECT_THAT(std::ranges::find(formats(), "html", &Format::name)->render(report),
                AllOf(HasSubstr("&#60;img x=&#34;1&#34; y=&#39;2&#39;&#62;&#38;lt;\xef\xbf\xbd"),
                      Not(HasSubstr("<img")), Not(HasSubstr("\xff"))));
  }
}

TEST(Page, OverlaysAFewRunsAndShowsManyAsAFleet) {
  const Results run = recorded();
  const auto page_of = [&](std::size_t count) {
    return std::ranges::find(formats(), "html", &Format::name)
        ->render({.runs = std::vector<Side>(count, {"r.json", &run})});
  };
  EXPECT_THAT(page_of(3), HasSubstr(R"("name":"r.json: driver","colour":2,"run":2)"));
  EXPECT_THAT(page_of(7), AllOf(HasSubstr("Fleet: pass"), HasSubstr("spread")));
}

TEST(Metrics, AreInBaseUnitsWithEachFamilyTogetherAndNoSeriesTwice) {
  Results results = recorded();
  link_row(results, "h2d").figure.value = 20;
  row_in(results, "memory", "latency").figure.value = 500;
  results.rows.push_back(results.rows.front());
  const std::string metrics = render("prometheus", results);
  EXPECT_THAT(
      metrics,
      AllOf(
          HasSubstr(
              R"(linerate_bandwidth_bytes_per_second{benchmark="transfer",bytes="67108864",counts="payload",device="cuda:0",direction="h2d",host="vm",memory="pinned",method="driver"} 20000000000)"
              "\n"),
          ContainsRegex("linerate_latency_seconds[^\n]*pinned[^\n]* 5e-07\n"),
          HasSubstr("linerate_verdict{host=\"vm\"} 1\n"),
          ContainsRegex("check=\"low-bandwidth\"[^\n]*level=\"warn\"")));
  std::istringstream lines(metrics);
  std::set<std::string> seen;
  std::string family;
  for (std::string line; std::getline(lines, line);) {
    family = line.starts_with("# TYPE ") ? line.substr(7, line.rfind(' ') - 7) : family;
    EXPECT_TRUE(line.starts_with('#') || line.starts_with(family + '{')) << line;
    EXPECT_TRUE(seen.insert(line.substr(0, line.rfind(' '))).second) << line;
  }
}

TEST(Metrics, KeepNamesAsText) {
  const std::string metrics = render("prometheus", with_names("a\"} 1\nevil{b=\"\\\xff"));
  EXPECT_THAT(metrics, AllOf(HasSubstr(R"(host="a\"} 1\nevil{b=\"\\)"
                                       "\xef\xbf\xbd\""),
                             HasSubstr("{a___1_evil_b____="), Not(HasSubstr("\nevil"))));
}

}  // namespace
}  // namespace linerate::report
