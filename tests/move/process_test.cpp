// What the library does to the process that it runs in.

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include <linerate/linerate.hpp>

#include "host/allowance.hpp"
#include "host/kernel_files.hpp"
#include "move/worker_pool.hpp"
#include "support/devices.hpp"

namespace linerate {
namespace {

class Process : public test::OnEachDevice {
 protected:
  void upload_something() {
    const test::Bytes data = test::random_bytes(8 * MiB, 1);
    const auto buffer = device->allocate(data.size());
    upload(queue->view(), buffer->span(), data);
    queue->finish();
  }
};

// For each worker: its state, and how often it has given up its core.
std::vector<std::string> worker_states() {
  std::vector<std::string> states;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (host::read_value<std::string>(task.path() / "comm") == "linerate-copy") {
      std::string& state = states.emplace_back();
      std::ifstream status(task.path() / "status");
      for (std::string line; std::getline(status, line);) {
        state += line.starts_with("State") || line.starts_with("voluntary") ? line : "";
      }
    }
  }
  return states;
}

TEST_P(Process, WorkersFitTheAllowanceAndSleepWhenIdle) {
  upload_something();
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const std::vector<std::string> states = worker_states();
  EXPECT_EQ(states.size() + 1, move::team_size());
  EXPECT_LE(move::team_size(), host::usable_cpus());
  EXPECT_THAT(states, testing::Each(testing::HasSubstr("sleeping")));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_EQ(worker_states(), states);
}

TEST_P(Process, TheCallersAffinityIsLeftAlone) {
  std::jthread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    upload_something();
    cpu_set_t after;
    sched_getaffinity(0, sizeof after, &after);
    EXPECT_TRUE(CPU_EQUAL(&one, &after));
  });
}

TEST_P(Process, AForkedChildGetsAnErrorAndTheParentGoesOn) {
  upload_something();
  const auto buffer = device->allocate(1);
  std::optional<HostBuffer> pinned(std::in_place, queue->view(), 1);
  std::optional<Pipeline> pipeline(std::in_place, queue->view(), 1,
                                   PipelineOptions{.always_copy = true});
  pipeline->enqueue({pipeline->read_only("x", 1)}, [](const Chunk&) {});
  pipeline->run();  // It now has a thread, which the child must not wait for.
  const pid_t child = fork();
  if (child == 0) {
    alarm(10);
    try {
      upload(queue->view(), buffer->span(), "x", 1);
    } catch (const InvalidState&) {
      pinned.reset();
      pipeline.reset();
      _exit(0);
    }
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  upload_something();
}

TEST_P(Process, HostBuffersMove) {
  HostBuffer first(queue->view(), 10);
  const std::byte* memory = first.data();
  HostBuffer second(queue->view(), 0);
  EXPECT_EQ(second.size(), 0U);
  second = std::move(first);
  EXPECT_EQ(second.data(), memory);
  EXPECT_EQ(second.size(), 10U);
}

RUN_ON_EACH_DEVICE(Process);

}  // namespace
}  // namespace linerate
