#include "report/compare/fleet.hpp"

#include <functional>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "device/link.hpp"
#include "report/compare/fleet_text.hpp"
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
using testing::StartsWith;

std::vector<Results> nodes(unsigned count, unsigned gpus, double noise = 0.01) {
  std::mt19937 random(count);
  std::normal_distribution<double> factor(1, noise);
  std::vector<Results> all;
  for (unsigned node = 0; node < count; ++node) {
    for (Row& row : all.emplace_back(node_of(gpus, fmt::format("n{}", node))).rows) {
      scale(row, factor(random));
    }
  }
  return all;
}

Fleet fleet_of(const std::vector<Results>& files, double threshold = 0.05) {
  FleetCensus census;
  for (const Results& results : files) {
    census.add("file", results);
  }
  return judge_fleet(census, threshold);
}

std::vector<std::string> odd_in(const std::vector<Results>& files, double threshold = 0.05) {
  const Fleet fleet = fleet_of(files, threshold);
  std::vector<std::string> lines(fleet.suspects.size());
  std::ranges::transform(fleet.suspects, lines.begin(), [](const Suspect& suspect) {
    return fmt::format("{} {}: {}", suspect.host, suspect.pci_address,
                       fmt::join(suspect.reasons, "; "));
  });
  return lines;
}

auto names(const std::string& host, const std::string& address, const std::string& reason) {
  return AllOf(StartsWith(fmt::format("{} {}: ", host, address)), HasSubstr(reason));
}

void scale_gpu(Results& node, const std::string& id, double speed) {
  for (Row& row : node.rows) {
    if (row.id.device == id || row.param("peer") == id) {
      scale(row, row.better == "lower" ? 1 / speed : speed);
    }
  }
}

TEST(Fleet, NoiseAloneMakesNothingOdd) {
  for (const double noise : {0.001, 0.03}) {
    EXPECT_THAT(odd_in(nodes(40, 4, noise)), IsEmpty());
  }
  for (unsigned count = 3; count <= 16; ++count) {
    EXPECT_THAT(odd_in(nodes(count, 1, 0.025)), IsEmpty()) << count;
  }
}

TEST(Fleet, NamesEveryPlantedOutlierWorstFirst) {
  std::vector<Results> all = nodes(30, 4);
  scale(link_row(all[3], "d2h", "cuda:2"), 0.85);
  scale(row_in(all[7], "memory", "latency", {{"memory", "pinned"}}, "cuda:0"), 1.4);
  scale_gpu(all[11], "cuda:3", 0.6);  // Its pairs must not make its peers look slow.
  scale(row_in(all[12], "peer", "driver", {{"peer", "cuda:0"}}, "cuda:1"), 0.8);
  scale(link_row(all[20], "h2d", "cuda:1"), 1.15);
  fail(link_row(all[25], "h2d", "cuda:1"), "wrong data at offset 9");
  EXPECT_THAT(odd_in(all), ElementsAre(names("n25", address_of(1), "offset 9"),
                                       names("n11", address_of(3), "more figures"),
                                       names("n7", address_of(0), "latency"),
                                       names("n12", address_of(1), "cuda:1 with cuda:0"),
                                       names("n3", address_of(2), "d2h")));
  EXPECT_THAT(odd_in(all, 0.5), ElementsAre(names("n25", address_of(1), "offset 9")));
}

TEST(Fleet, FindsAGpuThatIsALittleSlowInEverything) {
  std::vector<Results> all = nodes(10, 4, 0.03);
  for (Row& row : all[4].rows) {
    scale(row, row.id.device == "cuda:1" && row.id.benchmark == "transfer" ? 0.925 : 1);
  }
  EXPECT_THAT(odd_in(all), ElementsAre(names("n4", address_of(1), "transfer")));
}

TEST(Fleet, IsNotMisledByManyOutliers) {
  std::vector<Results> all = nodes(20, 1);
  for (unsigned node = 0; node < 8; ++node) {
    scale(link_row(all[node], "h2d"), 0.5);
  }
  EXPECT_EQ(odd_in(all).size(), 8U);
}

TEST(Fleet, ComparesEachModelWithItself) {
  std::vector<Results> all = nodes(9, 2);
  for (unsigned node = 0; node < 3; ++node) {
    all[node] = node_of(1, fmt::format("old{}", node));
    all[node].devices[0].name = "An older GPU";
    all[node].devices[0].driver = "470";
    all[node].devices[0].link = device::pcie_link(3, 16);
    scale_gpu(all[node], "cuda:0", 0.3);
  }
  const Fleet fleet = fleet_of(all);
  EXPECT_TRUE(fleet.passes());
  EXPECT_THAT(table(fleet), AllOf(HasSubstr("(cuda): 12 devices on 6 hosts"),
                                  HasSubstr("older GPU (cuda): 3 devices")));
}

TEST(Fleet, AnotherCountLinkOrDriverIsOdd) {
  std::vector<Results> all = nodes(7, 4);
  all[1] = node_of(3, "n1");
  all[2].devices[3].link = device::pcie_link(5, 8);
  for (device::Info& info : all[3].devices) {
    info.driver = "570";
  }
  all[4] = node_of(1, "n4");
  all[4].devices[0] = {.backend = Backend::cuda, .name = "Its CPU", .kind = device::Kind::cpu};
  EXPECT_THAT(odd_in(all), ElementsAre(names("n1", "", "GPU count is 3"), names("n4", "", "no GPU"),
                                       names("n2", address_of(3), "PCIe 5.0 x8"),
                                       names("n3", "", "driver is 570")));
}

TEST(Fleet, AGpuThatWasNotMeasuredIsOdd) {
  std::vector<Results> all = nodes(4, 2);
  measure::Row& skipped = link_row(all[1], "h2d", "cuda:1");
  skipped.status = measure::Status::skipped;
  skipped.reason = "no room";
  std::erase_if(all[2].rows, [](const Row& row) { return row.id.device == "cuda:0"; });
  EXPECT_THAT(odd_in(all), ElementsAre(names("n1", address_of(1), "no room"),
                                       names("n2", address_of(0), "no figure")));
}

TEST(Fleet, MergesTheRanksOfAHostThoughEachCallsItsGpuTheFirst) {
  std::vector<Results> all = nodes(3, 2);
  for (const unsigned gpu : {0U, 1U, 1U}) {  // One of them ran twice.
    Results& rank = all.emplace_back(node_of(1, "ranked"));
    rank.devices[0].uuid = std::to_string(gpu);
    rank.devices[0].pci_address = address_of(gpu);
    scale(link_row(rank, "h2d"), gpu == 1 ? 0.7 : 1);
  }
  EXPECT_EQ(fleet_of(all).hosts, 4U);
  EXPECT_THAT(odd_in(all), ElementsAre(names("ranked", address_of(1), "h2d")));
}

TEST(Fleet, AnIncompleteFileIsNamedAndStillCompared) {
  std::vector<Results> all = nodes(4, 1);
  all[2].complete = false;
  all[2].rows.resize(5);
  scale(all[2].rows[1], 0.5);
  EXPECT_THAT(fleet_of(all).bad_files,
              ElementsAre(AllOf(HasSubstr("incomplete"), HasSubstr("n2"))));
  EXPECT_THAT(odd_in(all), ElementsAre(names("n2", address_of(0), "linerate")));
}

}  // namespace
}  // namespace linerate::report
