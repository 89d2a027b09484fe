// `Pipeline` beside the pinned link and a double buffer, in alternating rounds, all verified.
//
//   bench_pipeline DEVICE BYTES CHUNK-SIZES [CASES]
//
// CASES is a list of read, round-trip, slow-kernel, half-pool and vast, which streams 200 GB.

#include <algorithm>
#include <cstdio>
#include <deque>

#include "cli/quantities.hpp"
#include "cli/sweep.hpp"
#include "cli/words.hpp"
#include "contest.hpp"
#include "measure/stream/stream.hpp"

namespace linerate::kernels {
extern const device::Kernel spin;
}

namespace linerate::bench {
namespace {

using measure::Stream;
using measure::StreamShape;
using measure::Timer;

constexpr int rounds = 5;
constexpr std::uint64_t link_bytes = 1 * GiB;
constexpr std::uint64_t usual_pool_chunks = 8;
constexpr std::uint64_t vast_bytes = 200'000'000'000;

template <class Work>
Seconds time_of(const Work& work) {
  const auto start = Clock::now();
  work();
  return Clock::now() - start;
}

class Contest {
 public:
  explicit Contest(const device::Info& info)
      : bench_(info, topology_, {}), spin_result_(bench_.device().allocate(1)) {
    for (int direction = 0; direction < 2; ++direction) {
      pinned_.emplace_back(bench_.device(), topology_,
                           measure::HostPlacement{device::HostKind::pinned, info.numa_node},
                           link_bytes);
    }
  }

  void read(StreamShape shape) { beside_link(shape, "read-only"); }

  void round_trip(StreamShape shape) {
    shape.round_trip = true;
    beside_link(shape, "round trip");
  }

  // The spin is lengthened until the kernels alone, on data that is all cached, take as long as the
  // stream without it.
  void slow_kernel(const StreamShape& shape) {
    Stream stream(bench_, "linerate", shape);
    StreamShape resident = shape;
    resident.pool_bytes = 2 * shape.bytes;
    resident.passes = 2;
    Stream cached(bench_, "linerate", resident);
    std::uint64_t turns = 1000;
    const auto spin = [&](device::Queue& on) {
      on.launch(kernels::spin, {}, {spin_result_->span(), turns});
    };
    const auto kernels_alone = [&] { return cached.run(spin).later_passes; };
    stream.run(spin);
    const Seconds transfer = time_of([&] { stream.run(); });
    for (int correction = 0; correction < 5; ++correction) {
      turns =
          static_cast<std::uint64_t>(static_cast<double>(turns) * (transfer / kernels_alone())) + 1;
    }
    const auto times = medians_of_rounds(3, rounds, [&](std::size_t who) {
      return who == 0 ? kernels_alone()
                      : time_of([&] { who == 1 ? stream.run() : stream.run(spin); });
    });
    stream.verify();
    cached.verify();
    fmt::print("  slow kernel: kernels {}, transfer {}, both {}: {:.3f}x the slower\n",
               format_duration(Seconds(times[0])), format_duration(Seconds(times[1])),
               format_duration(Seconds(times[2])), times[2] / std::max(times[0], times[1]));
  }

  void half_pool(StreamShape shape) {
    constexpr std::uint64_t later_passes = 4;
    shape.pool_bytes = std::max(shape.bytes / 2, shape.chunk_bytes);
    shape.passes = 1 + later_passes;
    Stream stream(bench_, "linerate", shape);
    measure::StreamReport report = stream.run();
    const auto times = medians_of_rounds(2, rounds, [&](std::size_t who) {
      return who == 0 ? (report = stream.run()).first_pass : report.later_passes / later_passes;
    });
    stream.verify();
    fmt::print("  half pool: first {:.1f} GB/s, later {:.1f} with {:.1f}% hits: {:.2f}x\n",
               rate(shape.bytes, times[0]), rate(shape.bytes, times[1]),
               100.0 * static_cast<double>(report.moved.hits) /
                   static_cast<double>(later_passes * shape.chunks()),
               times[0] / times[1]);
  }

  void vast(StreamShape shape) {
    shape.may_repeat = true;
    StreamShape large = shape;
    large.bytes = vast_bytes;
    Stream usual(bench_, "linerate", shape);
    usual.run();  // So that it has all of its pool.
    const auto free_before = bench_.device().free_memory();
    Stream stream(bench_, "linerate", large);
    stream.warm_up();
    const auto times = medians_of_rounds(
        2, 3, [&](std::size_t who) { return time_of([&] { (who == 0 ? usual : stream).run(); }); });
    usual.verify();
    stream.verify();
    fmt::print("  200 GB: {:.1f} GB/s, {:.3f}x the same source's {:.1f}\n",
               rate(vast_bytes, times[1]), rate(vast_bytes, times[1]) / rate(shape.bytes, times[0]),
               rate(shape.bytes, times[0]));
    if (const auto free = bench_.device().free_memory(); free && free_before) {
      fmt::print("    it took {} of the device, with a pool of {}\n",
                 format_amount(*free_before - *free), format_amount(shape.pool_bytes));
    }
  }

 private:
  static double rate(std::uint64_t bytes, double seconds) {
    return gigabytes_per_second(static_cast<double>(bytes), Seconds(seconds));
  }

  void use_link(bool duplex) {
    device::Queue& up = bench_.queue(0, Timer::host);
    device::Queue& down = bench_.queue(1, Timer::host);
    const auto sent = bench_.device().create_event(device::Timestamps::off);
    up.write(pinned_[0].device->span(), pinned_[0].host.for_host().data(), sent.get());
    if (duplex) {
      down.read_and_wait(pinned_[1].host.for_host().data(), pinned_[1].device->span());
    }
    up.finish();
  }

  void beside_link(const StreamShape& shape, const char* title) {
    Stream ours(bench_, "linerate", shape);
    StreamShape shorter = shape;  // Its rate does not depend on the length.
    shorter.bytes =
        std::min(shape.bytes, std::max(link_bytes, usual_pool_chunks * shape.chunk_bytes));
    Stream theirs(bench_, "double-buffer", shorter);
    const auto run = [&](std::size_t who) {
      return time_of([&] {
        if (who == 0) {
          use_link(shape.round_trip);
        } else {
          (who == 1 ? ours : theirs).run();
        }
      });
    };
    medians_of_rounds(3, 1, run);
    const auto times = medians_of_rounds(3, rounds, run);
    ours.verify();
    theirs.verify();
    const double link = rate(link_bytes, times[0]);
    const double streamed = rate(shape.bytes, times[1]);
    const double by_hand = rate(shorter.bytes, times[2]);
    fmt::print("  {}: {:.1f} GB/s, {:.1f}% of pinned {:.1f}, {:.2f}x double-buffer {:.1f}\n", title,
               streamed, 100 * streamed / link, link, streamed / by_hand, by_hand);
  }

  measure::Topology topology_;
  measure::Bench bench_;
  std::deque<measure::ArenaPair> pinned_;
  std::unique_ptr<device::Buffer> spin_result_;
};

void run(const std::vector<std::string>& arguments) {
  const std::map<std::string, std::function<void(Contest&, const StreamShape&)>> cases{
      {"read", &Contest::read},
      {"round-trip", &Contest::round_trip},
      {"slow-kernel", &Contest::slow_kernel},
      {"half-pool", &Contest::half_pool},
      {"vast", &Contest::vast}};
  const std::uint64_t bytes = cli::parse_size(arguments.at(1));
  const auto names = cli::parse_words(arguments.size() > 3 ? arguments[3] : "all",
                                      {"read", "round-trip", "slow-kernel", "half-pool", "vast"});
  Contest contest(find_device(arguments.at(0)));
  for (const std::uint64_t chunk : cli::SizeSweep(arguments.at(2)).sizes()) {
    fmt::print("{}, {} in chunks of {}\n", arguments[0], format_size(bytes), format_size(chunk));
    for (const std::string& name : names) {
      cases.at(name)(contest, {.bytes = bytes,
                               .chunk_bytes = std::min(chunk, bytes),
                               .pool_bytes = usual_pool_chunks * chunk,
                               .may_repeat = false});
      std::ignore = std::fflush(stdout);
    }
  }
}

}  // namespace
}  // namespace linerate::bench

int main(int argc, char** argv) try {
  if (argc < 4) {
    std::puts("usage: bench_pipeline DEVICE BYTES CHUNK-SIZES [CASES]");
    return 2;
  }
  linerate::bench::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
