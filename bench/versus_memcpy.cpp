// Times `upload` and `download` beside cudaMemcpy and a pinned copy, called as a program would.
//
//   bench_versus_memcpy [SEED [PAUSE]]
//
// SEED draws one size from each octave up to 2 GiB, and odd addresses; 0 gives aligned powers of
// two. With PAUSE, such as 100ms, each call runs alone after that much idleness.

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <random>
#include <thread>

#include <fmt/core.h>
#include <linerate/cuda.hpp>

#include "cli/quantities.hpp"
#include "contest.hpp"
#include "measure/arena.hpp"
#include "measure/pattern.hpp"

namespace {

using namespace linerate;

constexpr std::uint64_t largest = 2 * GiB;
constexpr std::uint64_t arena_bytes = largest + MiB;  // Several times any last-level cache.
constexpr int rounds = 9;

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw Error(cudaGetErrorString(status));
  }
}

class Contest {
 public:
  Contest(std::uint64_t seed, Seconds pause) : seed_(seed), random_(seed), pause_(pause) {
    check(cudaStreamCreate(&stream_));
    check(cudaMalloc(&device_, arena_bytes));
    measure::fill(pageable_.bytes(), 0, measure::Pattern(0));
    check(cudaMemcpy(device_, pageable_.bytes().data(), arena_bytes, cudaMemcpyDefault));
    pinned_.emplace(cuda::queue(stream_), arena_bytes);
    check(cudaMemcpy(pinned_->data(), device_, arena_bytes, cudaMemcpyDefault));
  }

  void run() {
    fmt::print("{:>11} {:>4} | {:>9} {:>10} {:>9} {:>9} | {:>6} {:>8} {:>7} {:>9}\n", "bytes", "",
               "pinned us", "cudaMemcpy", "...Async", "linerate", "GB/s", "x Memcpy", "x Async",
               "of pinned");
    for (const bool up : {true, false}) {
      for (std::uint64_t octave = 1; octave < largest; octave *= octave < 4 * KiB ? 8 : 2) {
        if (pause_ == Seconds::zero() || octave % (16 * KiB) == 0) {
          compare(octave + (seed_ != 0 ? random_() % octave : 0), up);
        }
      }
    }
  }

 private:
  using Copy = std::function<void(std::uint64_t offset)>;

  void compare(std::uint64_t bytes, bool up) {
    std::byte* host = pageable_.bytes().data();
    auto* device = static_cast<std::byte*>(device_);
    const auto kind = up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    const auto enqueue = [&](std::byte* memory, std::uint64_t at) {
      check(cudaMemcpyAsync((up ? device : memory) + at, (up ? memory : device) + at, bytes, kind,
                            stream_));
    };
    const std::array<Copy, 4> contestants{
        [&](auto at) { enqueue(pinned_->data(), at & ~(4 * KiB - 1)); },
        [&](auto at) {
          check(cudaMemcpy((up ? device : host) + at, (up ? host : device) + at, bytes, kind));
        },
        [&](auto at) { enqueue(host, at); },
        [&](auto at) {
          const DeviceSpan span = cuda::span(device + at, bytes);
          up ? upload(cuda::queue(stream_), span, host + at, bytes)
             : download(cuda::queue(stream_), host + at, span, bytes);
        }};
    std::vector<double> us =
        bench::medians_of_rounds(contestants.size(), bytes < 128 * MiB ? rounds : rounds / 3,
                                 [&](std::size_t who) { return time(contestants.at(who), bytes); });
    for (double& each : us) {
      each *= 1e6;
    }
    fmt::print(
        "{:>11} {:>4} | {:>9.1f} {:>10.1f} {:>9.1f} {:>9.1f} | {:>6.1f} {:>8.2f} {:>7.2f} "
        "{:>8.0f}%\n",
        bytes, up ? "up" : "down", us[0], us[1], us[2], us[3],
        gigabytes_per_second(static_cast<double>(bytes), Seconds(us[3] / 1e6)), us[1] / us[3],
        us[2] / us[3], 100 * us[0] / us[3]);
  }

  // Calls back to back, to the end of a queue wait, each on memory that has long left the cache.
  Seconds time(const Copy& copy, std::uint64_t bytes) {
    const std::uint64_t calls =
        pause_ > Seconds::zero() ? 1 : std::clamp<std::uint64_t>(64 * MiB / bytes, 1, 200);
    std::this_thread::sleep_for(pause_);
    const auto start = Clock::now();
    for (std::uint64_t call = 0; call < calls; ++call) {
      const std::uint64_t stride = round_up(bytes, 4 * KiB) + 4 * KiB;
      cursor_ = cursor_ + stride <= arena_bytes ? cursor_ : 0;
      copy(cursor_ + (seed_ != 0 ? random_() % (4 * KiB) : 0));
      cursor_ += stride;
    }
    check(cudaDeviceSynchronize());
    return Seconds(Clock::now() - start) / static_cast<double>(calls);
  }

  std::uint64_t seed_;
  std::mt19937_64 random_;
  Seconds pause_;
  cudaStream_t stream_ = nullptr;
  void* device_ = nullptr;
  host::Pages pageable_{arena_bytes};
  std::optional<HostBuffer> pinned_;
  std::uint64_t cursor_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  Contest(argc > 1 ? std::stoull(argv[1]) : 0, argc > 2 ? cli::parse_duration(argv[2]) : Seconds{})
      .run();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
