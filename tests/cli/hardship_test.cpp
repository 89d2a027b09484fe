// The real tool where the machine is against it.

#include <poll.h>

#include <future>

#include <fmt/core.h>

#include "device/backends.hpp"
#include "host/descriptor.hpp"
#include "support/devices.hpp"
#include "support/recorded.hpp"
#include "support/scratch.hpp"
#include "support/tool.hpp"

namespace linerate::test {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

// Commands that the shell starts inherit both ends.
struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    host::checked_system(pipe(ends.data()), "pipe");
    reading.emplace(ends[0]);
    writing.emplace(ends[1]);
  }

  // Whether all other processes that have had it are gone.
  bool falls_silent() {
    writing.reset();
    pollfd end{reading ? reading->get() : -1, POLLIN, 0};
    return poll(&end, 1, 10'000) == 1;
  }

  std::optional<host::Descriptor> reading;
  std::optional<host::Descriptor> writing;
};

class Hardship : public testing::TestWithParam<device::Info> {
 protected:
  static std::string uploads(const std::string& flags) {
    return quick("transfer", GetParam().id(), "--direction h2d " + flags);
  }

  // The signal goes to the whole group, as a terminal's does.
  void expect_clean_interruption(const std::string& arguments, double seconds, int turn) const {
    scratch.write("r.json", "old");
    Pipe held;
    const auto [signal, status] = turn % 2 == 0 ? std::pair{"INT", 130} : std::pair{"TERM", 143};
    const Outcome outcome = run_tool(
        arguments + " --output " + scratch.path("r.json"),
        fmt::format("timeout --preserve-status --kill-after 20 -s {} {}", signal, seconds));
    SCOPED_TRACE(fmt::format("SIG{} after {} s: {}", signal, seconds, outcome.err));

    EXPECT_THAT(outcome.status, AnyOf(0, status));
    EXPECT_TRUE(held.falls_silent());
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.root()), {}), 1);
    if (const std::string saved = scratch.read("r.json"); saved != "old" || outcome.status == 0) {
      const Outcome file{.out = saved};
      EXPECT_TRUE(file.json()["complete"] == true || outcome.status != 0);
      EXPECT_THAT(file.column("/status"), Each(AnyOf("ok", "skipped")));
    }
  }

  Scratch scratch;
};

TEST_P(Hardship, ASignalAtAnyMomentLeavesAWholeFileAndNoProcess) {
  for (int turn = 0; turn < 18; ++turn) {
    expect_clean_interruption(uploads("--size 1k..1M"), 0.001 * std::pow(1.5, turn), turn);
    expect_clean_interruption("report " + recorded_path("h100.json"), 0.001 * (turn + 1), turn);
  }
}

TEST_P(Hardship, ADriverThatNeverAnswersIsNoUsableDevice) {
  const auto hang_in = [arguments = uploads("--timeout 1s")](const std::string& call) {
    return run_with_fault("hang " + call, arguments);
  };
  auto opening = std::async(std::launch::async, hang_in, "open");  // Each takes ten seconds.
  for (const Outcome& outcome :
       {hang_in(GetParam().backend == Backend::cuda ? "cudaGetDeviceCount" : "clGetPlatformIDs"),
        opening.get()}) {
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("no answer within"));
  }
}

TEST_P(Hardship, FilesAreSavedWhateverBecomesOfTheStandardStreams) {
  Pipe unread;
  unread.reading.reset();
  const std::string pipe = fmt::format("/dev/fd/{}", unread.writing ? unread.writing->get() : -1);
  for (const auto& [streams, status] : {std::pair<std::string, int>{">" + pipe, 1},
                                        {">/dev/full", 1},
                                        {">&-", 1},
                                        {"<&- 2>&-", 0},
                                        {"<&- >&- 2>&-", 1}}) {
    scratch.write("r.json", "{}");
    const Outcome outcome = run_tool(
        uploads("--memory pinned --method driver --size 4k --output " + scratch.path("r.json")) +
        " " + streams);
    EXPECT_EQ(outcome.status, status) << streams << outcome.err;
    EXPECT_THAT(Outcome{.out = scratch.read("r.json")}.column("/status"), ElementsAre("ok"))
        << streams;
  }
}

TEST_P(Hardship, WithoutPinningOrdinaryMemoryIsStillMeasured) {
  const Outcome outcome =
      run_with_fault("refuse pin", uploads("--method driver,linerate --size 3MB"));
  EXPECT_THAT(outcome.column("/status"), ElementsAre("ok", "ok", "skipped", "skipped"));
  EXPECT_THAT(outcome.column("/reason").at(2).dump(), testing::ContainsRegex("of [0-9]+ bytes"));
}

TEST_P(Hardship, ANearlyFullDeviceSkipsWhatDoesNotFitAndFailsNothing) {
  // Where the driver tells what is free, it is really taken. The worker's context needs some too.
  const auto device = device::open(GetParam());
  const auto free = device->free_memory();
  const auto taken = free && *free > 2 * GiB ? device->allocate(*free - 1536 * MiB) : nullptr;
  const Outcome outcome = run_with_fault(free ? "" : "cramp allocate 8000000",
                                         quick("", GetParam().id(), "--skip dispatch"));
  EXPECT_THAT(outcome.column("/status"), Each(AnyOf("ok", "skipped"))) << outcome.err;
  EXPECT_THAT(outcome.column("/status"), Contains("ok"));

  const Outcome small = run_with_fault(free ? "" : "cramp allocate 8000000",
                                       uploads("--memory pageable --method driver --size 2G,4k"));
  EXPECT_THAT(small.column("/status"), ElementsAre("skipped", "ok"));
}

TEST_P(Hardship, UnderAnyMemoryLimitItMeasuresOrSaysWhyNot) {
  for (const std::uint64_t limit : {50 * MiB, 300 * MiB, 600 * MiB, 900 * MiB, 1400 * MiB}) {
    const Outcome outcome = run_tool(uploads("--method driver,linerate --size 4k,2G"),
                                     fmt::format("ulimit -v {};", limit / KiB));
    SCOPED_TRACE(format_size(limit) + ": " + outcome.err);
    if (outcome.err.find("error while loading shared libraries") != std::string::npos) {
      continue;  // It never started.
    }
    ASSERT_THAT(outcome.status, AnyOf(0, 1, 2, 3));  // With 2, just another platform has loaded.
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("without an active exception")));
    if (outcome.status != 0) {
      EXPECT_THAT(outcome.err, HasSubstr("linerate: "));
    } else {
      EXPECT_THAT(outcome.column("/status"), Contains("ok"));
      EXPECT_EQ(outcome.column("/status").back(), "skipped");
    }
  }
}

RUN_ON_EACH_DEVICE(Hardship);

}  // namespace
}  // namespace linerate::test
