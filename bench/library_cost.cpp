// What the library costs a process that already has a live context.

#include <unistd.h>

#include <ctime>
#include <fstream>
#include <thread>
#include <vector>

#include <fmt/core.h>
#include <linerate/linerate.hpp>

#include "contest.hpp"

namespace linerate::bench {
namespace {

std::uint64_t resident_bytes() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

Seconds cpu_time_during_a_second_of_sleep() {
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  return Seconds(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
}

}  // namespace

void time_first_use(const Round& round) {
  device::Queue& queue = round.bench.queue(0, measure::Timer::host);
  const std::vector<std::byte> data(256 * MiB, std::byte{1});
  const auto buffer = queue.device().allocate(data.size());
  queue.write_and_wait(buffer->span(), data.data());
  const Seconds idle_before = cpu_time_during_a_second_of_sleep();
  const std::uint64_t resident = resident_bytes();

  const auto send = [&] {
    upload(queue.view(), buffer->span(), data);
    queue.finish();
  };
  const Seconds first = time_of(send);
  const Seconds second = time_of(send);
  round.scores.remark(fmt::format(
      "A first upload of 256 MiB takes {}, the next {}, and resident memory grows by {}.\n"
      "An idle second then takes {} of CPU time, and took {} before.",
      format_duration(first), format_duration(second), format_amount(resident_bytes() - resident),
      format_duration(cpu_time_during_a_second_of_sleep()), format_duration(idle_before)));
}

}  // namespace linerate::bench
