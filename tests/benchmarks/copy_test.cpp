// `linerate copy`, through the real binary, on every device present.

#include <set>

#include <fmt/core.h>

#include "measure/copy/block_layout.hpp"
#include "move/worker_pool.hpp"
#include "support/devices.hpp"
#include "support/property.hpp"
#include "support/tool.hpp"

namespace linerate::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class CopyCommand : public testing::TestWithParam<device::Info> {
 protected:
  static std::string command(const std::string& flags) {
    return fmt::format("copy --device {} --max-time 20ms --format json {}", GetParam().id(), flags);
  }

  // Only `batch` may be missing from a device.
  static void expect_verified(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    for (const Json& row : outcome.rows()) {
      EXPECT_TRUE(row["verified"] == true ||
                  (row["method"] == "batch" && row["status"] == "skipped"))
          << row;
    }
  }
};

TEST_P(CopyCommand, ByDefaultCopiesOnePageByFourMethods) {
  const Outcome outcome = run_tool(command(""));
  expect_verified(outcome);
  EXPECT_THAT(outcome.column("/method"), ElementsAre("driver", "queued", "batch", "linerate"));
  EXPECT_THAT(outcome.column("/params"), Each(Json({{"from", "device"},
                                                    {"to", "device"},
                                                    {"pattern", "repeated"},
                                                    {"source_bytes", 4096},
                                                    {"dest_bytes", 4096},
                                                    {"blocks", 1},
                                                    {"remainder", 0}})));
  const Json row = outcome.rows().back();
  const double value = row["value"];
  EXPECT_NEAR(value, 4096 / row["seconds"].get<double>() / 1e9, value * 1e-9);
  EXPECT_EQ(row["timer"], "host");
  EXPECT_EQ(row["counts"], "payload");
  EXPECT_EQ(row["cache_resident"], false);
  EXPECT_GT(row["device_seconds"], 1e-9);
  EXPECT_GT(row["prepare_seconds"], 0);
}

TEST_P(CopyCommand, EveryPairOfSizesGetsItsBlocksAndRemainder) {
  const Outcome outcome =
      run_tool(command("--source-size 300:1500:1200 --dest-size 1000:3000:2000 --method linerate "
                       "--max-time 2s --precision 50%"));
  expect_verified(outcome);
  EXPECT_THAT(outcome.column("/params/blocks"), ElementsAre(3, 10, 0, 2));
  EXPECT_THAT(outcome.column("/params/remainder"), ElementsAre(100, 0, 1000, 0));
  EXPECT_THAT(outcome.column("/copies"), ElementsAre(4, 10, 1, 2));
  EXPECT_THAT(outcome.column("/source_cached"), ElementsAre(true, true, false, true));
}

TEST_P(CopyCommand, EveryMethodIsRightFromAndToEveryKindOfMemory) {
  for (const char* flags : {"--from all", "--to pinned,pageable"}) {
    const Outcome outcome =
        run_tool(command(fmt::format("--pattern shuffled --source-size 4099 --dest-size 80k "
                                     "--method all --max-time 2s --precision 50% {}",
                                     flags)));
    expect_verified(outcome);
    for (const Json& row : outcome.rows()) {
      EXPECT_EQ(row.value("timed_copies", 20), 20) << row;
    }
  }
}

TEST_P(CopyCommand, ASlowMethodTimesAStatedPart) {
  const Outcome outcome = run_tool(command("--source-size 16 --dest-size 16M --method driver"));
  expect_verified(outcome);
  const Json row = outcome.rows().at(0);
  EXPECT_EQ(row["copies"], MiB);
  const double timed = row["timed_copies"];
  EXPECT_LT(timed, 10'000);
  const double value = row["value"];
  EXPECT_NEAR(value, 16 * timed / row["seconds"].get<double>() / 1e9, value * 1e-9);
  EXPECT_THAT(
      run_tool(command("--source-size 16 --dest-size 16M --method driver --format table")).out,
      testing::AllOf(HasSubstr(" of 1048576 copies"), HasSubstr("wall"), HasSubstr("events")));
}

TEST_P(CopyCommand, NoDeviceTimeIsMadeUpWhereTheHostDoesTheCopying) {
  const Json row =
      run_tool(command("--to pageable --source-size 4M --dest-size 4M --method linerate"))
          .rows()
          .at(0);
  const bool mapped = GetParam().kind == device::Kind::cpu && move::team_size() > 1;
  EXPECT_EQ(row.at("device_seconds").is_null(), mapped) << row;
}

TEST_P(CopyCommand, AKernelThatWritesNothingFailsItsRowAlone) {
  const Outcome outcome = run_with_fault(
      "drop launch", command("--source-size 1M --dest-size 1M --method queued,linerate,one-off"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.column("/status"), ElementsAre("ok", "failed", "failed"));
}

TEST_P(CopyCommand, WhatCannotBeMeasuredIsSkippedWithTheReason) {
  const Outcome outcome =
      run_tool(command("--from device,pinned --to pageable --dest-size 1P --method driver"));
  EXPECT_THAT(outcome.column("/status"), ElementsAre("skipped", "skipped"));
  EXPECT_THAT(outcome.rows().at(0)["reason"].dump(), HasSubstr("needs 1.00 PiB"));
  EXPECT_THAT(outcome.rows().at(1)["reason"].dump(), HasSubstr("--from or --to must be device"));
}

RUN_ON_EACH_DEVICE(CopyCommand);

TEST(BlockLayout, AShuffleTakesEachBlockOnceAndSeldomInOrder) {
  expect_property([] {
    const std::uint64_t count = draw_size(14);
    std::set<std::uint64_t> sources;
    std::uint64_t in_order = 0;
    std::uint64_t next = 0;
    for (const Block& block : measure::BlockLayout{3, 3 * count, true}.first(count)) {
      sources.insert(block.source);
      in_order += block.source == std::exchange(next, block.source + 3) ? 1 : 0;
    }
    RC_ASSERT(sources.size() == count);
    RC_ASSERT(*sources.rbegin() == 3 * (count - 1));
    RC_ASSERT(in_order <= 10);
  });
}

}  // namespace
}  // namespace linerate::test
