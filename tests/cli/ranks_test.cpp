// Ranks as a launcher starts them. scripts/check-ranks does the same under Open MPI itself.

#include "cli/ranks.hpp"

#include <unistd.h>

#include <algorithm>
#include <future>
#include <set>

#include <fmt/core.h>

#include "measure/topology.hpp"
#include "support/property.hpp"
#include "support/scratch.hpp"
#include "support/tool.hpp"

namespace linerate::test {
namespace {

using Names = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Shares, GiveEachPieceToOneRankThatSeesIt) {
  expect_property([] {
    std::vector<Names> seen(draw(1, 6));
    std::multiset<std::string> all;
    for (const char* name : {"a", "b", "c", "d", "e", "f", "g"}) {
      for (Names& names : seen) {
        names.resize(names.size() + draw(0, 1), name);
        if (std::ranges::count(names, name) > 0 && !all.contains(name)) {
          all.insert(name);
        }
      }
    }
    const std::vector<Names> shares = cli::share_out(seen);
    std::multiset<std::string> given;
    for (std::size_t rank = 0; rank < seen.size(); ++rank) {
      RC_ASSERT(std::ranges::includes(std::set(seen[rank].begin(), seen[rank].end()),
                                      std::set(shares[rank].begin(), shares[rank].end())));
      given.insert(shares[rank].begin(), shares[rank].end());
    }
    RC_ASSERT(given == all);
  });
}

TEST(Shares, AreEvenAndLeaveARankItsOwn) {
  const Names four{"a", "b", "c", "d"};
  EXPECT_THAT(cli::share_out({four, four, four}),
              ElementsAre(Names{"a", "d"}, Names{"b"}, Names{"c"}));
  EXPECT_THAT(cli::share_out({{"a", "b"}, {"c", "d"}}),
              ElementsAre(Names{"a", "b"}, Names{"c", "d"}));
}

TEST(Slurm, ListsOfTasksAreRead) {
  EXPECT_EQ(cli::tasks_on_node("8", 0), 8U);
  EXPECT_EQ(cli::tasks_on_node("2(x3),1,4(x2)", 2), 2U);
  EXPECT_EQ(cli::tasks_on_node("2(x3),1,4(x2)", 3), 1U);
  EXPECT_EQ(cli::tasks_on_node("2(x3),1,4(x2)", 5), 4U);
  for (const char* list : {"", "2(x3)", "many", "2(x", "(x9)"}) {
    EXPECT_EQ(cli::tasks_on_node(list, 3), std::nullopt) << list;
  }
}

class Ranks : public WithPocl {
 protected:
  // Under srun, on the second node of a job, on three devices. Each rank has flags of its own.
  std::vector<Outcome> run(const Names& flags, const std::string& output = "{host}-{rank}.json") {
    std::vector<std::future<Outcome>> running;
    for (const std::string& own : flags) {
      const std::string place = fmt::format(
          "{} SLURM_JOB_ID={} SLURM_NODEID=1 SLURM_STEP_TASKS_PER_NODE=10,{} SLURM_LOCALID={} "
          "SLURM_PROCID={}",
          pocl_devices(3), getpid(), flags.size(), running.size(), 10 + running.size());
      running.push_back(std::async(
          std::launch::async, run_tool,
          fmt::format("transfer --platform portable --size 4k --memory pinned --direction h2d "
                      "--method driver --max-time 10ms --format json --output '{}' {}",
                      scratch.path(output), own),
          place));
    }
    std::vector<Outcome> outcomes(running.size());
    std::ranges::transform(running, outcomes.begin(), [](auto& one) { return one.get(); });
    return outcomes;
  }

  static std::vector<Json> devices_of(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::vector<Json> numbers;
    const Json results = outcome.json();
    std::ranges::transform(results["devices"], std::back_inserter(numbers),
                           [](const Json& info) { return info["index_in_platform"]; });
    return numbers;
  }

  Scratch scratch;
};

TEST_F(Ranks, ShareWhatTheyAllSeeAndSayWhatIsLeftOut) {
  const std::vector<Outcome> ranks = run({"", ""}, "new/folder/{host}-{rank}.json");
  EXPECT_THAT(devices_of(ranks[0]), ElementsAre(0, 2));
  EXPECT_THAT(devices_of(ranks[1]), ElementsAre(1));
  EXPECT_EQ(scratch.read(fmt::format("new/folder/{}-11.json", measure::host_name())), ranks[1].out);
  EXPECT_THAT(ranks[1].json()["findings"].dump(), HasSubstr("Not measured: `peer`"));
  EXPECT_THAT(run_tool("compare " + scratch.path("new/folder")).out,
              HasSubstr("3 devices on 1 host"));
}

TEST_F(Ranks, KeepWhatOnlyTheySeeAndMayGetNothing) {
  const std::vector<Outcome> ranks = run({"--device 2", "--device 0,1", "--device 2"});
  EXPECT_THAT(devices_of(ranks[0]), ElementsAre(2));
  EXPECT_THAT(devices_of(ranks[1]), ElementsAre(0, 1));
  EXPECT_THAT(devices_of(ranks[2]), ElementsAre());
}

TEST_F(Ranks, DoNotWriteOverEachOther) {
  for (const Outcome& rank : run({"", ""}, "{host}.json")) {
    EXPECT_EQ(rank.status, 2);
    EXPECT_THAT(rank.err, HasSubstr("put {rank} in its name"));
  }
}

TEST_F(Ranks, OneThatNeverAppearsIsAWarning) {
  const Outcome outcome =
      run_tool("memory --platform portable --method read --size 16k --max-time 10ms --format json",
               fmt::format("{} OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_LOCAL_RANK=1 "
                           "OMPI_COMM_WORLD_LOCAL_SIZE=2 PMIX_NAMESPACE={}",
                           pocl_devices(2), getpid()));
  EXPECT_THAT(devices_of(outcome), ElementsAre(1));
  EXPECT_THAT(outcome.json()["findings"].at(0).dump(), HasSubstr("did not answer"));
}

TEST_F(Ranks, ABatchScriptIsAlone) {
  const Outcome outcome = run_tool(
      "memory --platform portable --method read --size 16k --max-time 10ms --format json",
      pocl_devices(2) +
          " SLURM_JOB_ID=1 SLURM_TASKS_PER_NODE=8 SLURM_NODEID=0 SLURM_LOCALID=0 SLURM_PROCID=0");
  EXPECT_THAT(devices_of(outcome), ElementsAre(0, 1));
}

}  // namespace
}  // namespace linerate::test
