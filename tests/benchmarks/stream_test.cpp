#include <map>
#include <set>

#include <fmt/core.h>

#include "measure/stream/check.hpp"
#include "measure/stream/repeated_file.hpp"
#include "support/devices.hpp"
#include "support/property.hpp"
#include "support/scratch.hpp"
#include "support/tool.hpp"

namespace linerate::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;

class StreamCommand : public OnEachDevice {
 protected:
  static std::string command(const std::string& arguments) {
    return fmt::format("stream --device {} --max-time 5ms --format json {}", info().id(),
                       arguments);
  }

  static Outcome stream(const std::string& arguments) {
    Outcome outcome = run_tool(command(arguments));
    EXPECT_EQ(outcome.status, 0) << outcome.err << outcome.out;
    return outcome;
  }
};

TEST_P(StreamCommand, SweepsChunksUpToTheMaximumAndNamesTheBest) {
  const Scratch scratch;
  const Outcome outcome =
      stream("--max-size 3 --repeat 4 --method linerate --output " + scratch.path("r.txt"));
  EXPECT_THAT(outcome.column("/params/chunk_bytes"), ElementsAre(MiB, 2 * MiB, 3 * MiB));
  EXPECT_THAT(outcome.column("/uploaded_bytes"), ElementsAre(4 * MiB, 8 * MiB, 12 * MiB));
  EXPECT_THAT(outcome.column("/verified"), Each(true));
  EXPECT_THAT(outcome.column("/hit_rate"), Each(0));
  const Json rows = outcome.rows();
  const Json best = *std::ranges::max_element(
      rows, {}, [](const Json& row) { return row["value"].get<double>(); });
  EXPECT_DOUBLE_EQ(best["value"].get<double>() * best["seconds"].get<double>() * 1e9,
                   best["pass_bytes"].get<double>());
  EXPECT_EQ(outcome.json()["chunk_sweeps"][0]["peak_bytes"], best["params"]["chunk_bytes"]);
  EXPECT_THAT(scratch.read("r.txt"), ContainsRegex("best chunk size.*linerate +" +
                                                   format_size(best["params"]["chunk_bytes"])));
}

TEST_P(StreamCommand, VerifiesEveryMethodOnOddSizesOverSeveralPasses) {
  const Outcome outcome = stream(
      "--direction round-trip --memory all --size 3200003 --chunk-size 100001 --pool 16x --passes "
      "3 "
      "--global-size 96 --local-size 32 --method all");
  for (const Json& row : outcome.rows()) {
    SCOPED_TRACE(row.dump());
    if (row["method"] == "in-place") {
      const bool shared = info().can(device::Ability::shares_host_memory);
      EXPECT_EQ(row["status"], shared ? "ok" : "skipped");
      EXPECT_EQ(row.value("uploaded_bytes", 0), 0);
    } else if (row["method"] == "linerate") {
      EXPECT_NEAR(row["later_hit_rate"].get<double>(), 0.47, 0.04);
      EXPECT_NEAR(row["hit_rate"].get<double>(), row["later_hit_rate"].get<double>() * 2 / 3, 1e-9);
      EXPECT_GT(row["evictions"], 32);
      EXPECT_THAT(row["written_back_bytes"].get<double>(),
                  AllOf(Gt(3200003 * 2 - 100001), testing::Lt(3200003 * 3)));
    } else {
      EXPECT_EQ(row["written_back_bytes"], 3200003 * 3);
    }
  }
}

TEST_P(StreamCommand, GivesEachChunksTimesInEveryFormatAndATrace) {
  const Scratch scratch;
  const Outcome outcome =
      stream(fmt::format("--size 2500kB --chunk-size 1MB --passes 2 --direction round-trip "
                         "--samples --trace {} --output {} --output {} --output {}",
                         scratch.path("t.json"), scratch.path("r.csv"), scratch.path("r.txt"),
                         scratch.path("r.json")));
  for (const Json& row : outcome.rows()) {
    const Json& samples = row["chunk_samples"];
    ASSERT_EQ(samples.size(), 6U);
    for (std::size_t at = 0; at < samples.size(); ++at) {
      EXPECT_EQ(samples[at]["pass"], at / 3);
      EXPECT_EQ(samples[at]["chunk"], at % 3);
      EXPECT_EQ(samples[at]["bytes"], at % 3 < 2 ? 1000000 : 500000);
      for (const char* time : {"staging_ns", "dma_ns", "kernel_ns"}) {
        EXPECT_GT(samples[at][time], 0) << row["method"] << time;
      }
    }
    const Json& last = samples.back();
    EXPECT_THAT(scratch.read("r.csv"),
                HasSubstr(fmt::format(",1,2,500000,{},{},{}\n", last["staging_ns"].dump(),
                                      last["dma_ns"].dump(), last["kernel_ns"].dump())));
    EXPECT_THAT(scratch.read("r.txt"), ContainsRegex("1 +2 +500000 +" + last["staging_ns"].dump()));
  }
  EXPECT_EQ(run_tool("report " + scratch.path("r.json")).out, scratch.read("r.txt"));

  const Json trace = Json::parse(scratch.read("t.json"));
  std::map<int, double> busy_until;
  std::map<std::string, int> bytes;
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] == "X") {
      double& until = busy_until.try_emplace(event["tid"], 0).first->second;
      EXPECT_GE(event["ts"].get<double>() + 1e-4, until);
      until = event["ts"].get<double>() + event["dur"].get<double>();
      bytes[event["cat"]] += event["args"]["bytes"].get<int>();
    }
  }
  EXPECT_EQ(bytes["kernel"], 3 * 2 * 2500000);
  EXPECT_EQ(bytes["unstaging"], (2 + 2 + 1) * 2500000);  // The library keeps its chunks.
}

TEST_P(StreamCommand, FailsARowWhoseDataOrKernelsGoMissing) {
  for (const auto& [fault, reason] : std::map<std::string, std::string>{
           {"flip copy 100001", "wrong data at offset"}, {"drop launch", "did not run once"}}) {
    const Outcome outcome = run_with_fault(
        fault, command("--chunk-size 100001 --repeat 2 --method double-buffer,linerate"));
    EXPECT_EQ(outcome.status, 1);
    for (const Json& why : outcome.column("/reason")) {
      EXPECT_THAT(why.dump(), HasSubstr(reason));
    }
  }
}

TEST_P(StreamCommand, FailsALongRunWhoseUploadsStopWhileItsSlotsStayRight) {
  const Outcome outcome =
      run_with_fault("tire copy 1001",
                     command("--chunk-size 1001 --repeat 2 --passes 8500 --method double-buffer"));
  EXPECT_THAT(outcome.column("/reason").at(0).dump(), HasSubstr("wrong data at offset"));
}

TEST_P(StreamCommand, NamesNoBestChunkThatIsLargerThanTheData) {
  const Outcome outcome = stream("--size 1M --chunk-size 4k,1M,64M --method serial --passes 2");
  EXPECT_EQ(outcome.json()["chunk_sweeps"].at(0)["peak_bytes"], MiB);
  EXPECT_THAT(outcome.column("/cache_resident"), Each(true));
}

TEST_P(StreamCommand, SkipsWhatThePoolOrTheDeviceCannotHold) {
  EXPECT_THAT(stream("--chunk-size 1M --pool 1x").column("/status"),
              ElementsAre("ok", "skipped", "ok"));
  EXPECT_THAT(
      stream("--chunk-size 1k --global-size 4 --local-size 2,3 --method serial").column("/status"),
      ElementsAre("ok", "skipped"));
  for (const char* arguments :
       {"--chunk-size 2M --pool 1M", "--chunk-size 1M --local-size 1M", "--chunk-size 1T",
        "--chunk-size 1G --size 1P --direction round-trip"}) {
    const Outcome outcome = run_tool(command(arguments));
    EXPECT_THAT(outcome.column("/status"), Each("skipped")) << arguments;
  }
}

TEST_P(StreamCommand, StreamsAFileThatIsMappedManyTimes) {
  const Json row = stream("--size 4400MB --chunk-size 16M --method linerate").rows().at(0);
  EXPECT_EQ(row["uploaded_bytes"], 4'400'000'000);
  EXPECT_LT(row["source_period_bytes"].get<double>(), 4.4e9);
}

RUN_ON_EACH_DEVICE(StreamCommand);

class StreamKernel : public OnEachDevice {};

TEST_P(StreamKernel, NamesAnyWrongByteAtAnyAlignment) {
  const measure::Topology topology;
  measure::Bench bench(info(), topology, {});
  device::Queue& kernels = bench.queue(0, measure::Timer::host);
  measure::StreamShape shape{.bytes = 5000, .chunk_bytes = 5000, .round_trip = true};
  measure::StreamSource source(bench, shape, 64 * KiB);
  const auto buffer = bench.device().allocate(shape.bytes + 8);
  expect_property([&] {
    shape.global_size = draw(0, 1) == 0 ? std::nullopt : std::optional(draw(1, 3));
    measure::StreamCheck check(bench, shape, source, 1);
    auto window = source.next(0);
    window.rewrites = draw(0, 1);
    const std::uint64_t offset = draw(0, 4000);
    Bytes part(&window.data[offset], &window.data[offset + draw_size(9)]);
    const std::uint64_t wrong = draw(0, 1) == 0 ? part.size() - 1 : draw(0, part.size() - 1);
    const std::byte right = part[wrong];
    for (const std::uint64_t at : std::set{wrong, draw(wrong, part.size() - 1)}) {
      part[at] ^= std::byte{0x10};
    }
    const DeviceSpan chunk = buffer->span().subspan(draw(0, 8), part.size());
    kernels.write_and_wait(chunk, part.data());
    check.enqueue(kernels, 0, chunk, window, offset, 0);
    EXPECT_THAT(
        [&] { check.verify(); },
        testing::ThrowsMessage<measure::WrongData>(testing::StrEq(
            measure::wrong_data({offset + wrong, right, part[wrong]}, ", as the kernel saw it")
                .what())));
  });
}

RUN_ON_EACH_DEVICE(StreamKernel);

TEST(StreamSource, ChangesWithEveryPassAndNeverEndsAsItBegan) {
  for (const std::uint64_t passes : {1, 255, 256, 257, 512}) {
    const measure::StreamSource::Window window{.generation = 200, .rewrites = passes};
    for (std::uint64_t pass = 0; pass < passes; ++pass) {
      EXPECT_NE(window.generation_after(pass), window.generation_after(pass + 1));
    }
    EXPECT_NE(window.generation_after(passes), window.generation);
  }
}

TEST(RepeatedFile, ShowsOneFileThroughoutWithAPeriodThatNoChunkDivides) {
  const std::uint64_t period = measure::RepeatedFile::period_for(MiB, 257 * KiB);
  EXPECT_GE(period, MiB);
  EXPECT_NE(period % (257 * KiB), 0U);
  const measure::RepeatedFile file(3 * period + 5, period, {});
  file.bytes()[4] = std::byte{42};
  EXPECT_EQ(file.bytes()[period + 4], std::byte{42});
  EXPECT_EQ(file.bytes().back(), std::byte{42});
}

TEST(StreamUsage, NamesWhatCannotBeMeant) {
  const Scratch scratch;
  const std::string file = scratch.path("same.json");
  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {"--max-size 0", "--max-size: '0' is out of range"},
           {"--max-size 1..4", "'1..4' is not a size"},
           {"--max-size 4 --chunk-size 1M", "in place of --max-size"},
           {"--size 1G --repeat 3", "in place of --repeat"},
           {"--pool 1.5x", "'1.5x' is neither a size"},
           {"--trace --samples", "looks like a flag"},
           {"--pool 0x", "'0x'"},
           {"--direction d2h", "h2d, round-trip"},
           {"--global-size 100 --local-size 64", "not a multiple"},
           {"--global-size 1G", "--global-size is 1073741824"},
           {"--passes 10001", "--passes is 10001"},
           {"--size 1G --chunk-size 1", "number of chunks"},
           {"--repeat 1P --chunk-size 1P", "more than"},
           {"--repeat 1M --chunk-size 1k --samples", "record at most 250000"},
           {"--trace " + scratch.path("no/t.json"), "--trace: cannot write"},
           {fmt::format("--trace {0} --output {0}", file), "also an --output"}}) {
    const Outcome outcome = run_tool("stream " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(run_tool("transfer --samples").status, 2);
}

}  // namespace
}  // namespace linerate::test
