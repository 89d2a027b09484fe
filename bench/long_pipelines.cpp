// `Pipeline` on gibibytes, beside the pinned link and a double buffer, all verified.

#include <algorithm>
#include <deque>

#include <linerate/pipeline.hpp>

#include "contest.hpp"
#include "measure/requirements.hpp"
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

class Contest {
 public:
  explicit Contest(const Round& round)
      : round_(round), bench_(round.bench), spin_result_(bench_.device().allocate(1)) {
    for (int direction = 0; direction < 2; ++direction) {
      pinned_.emplace_back(bench_.device(), topology_,
                           measure::placement_of("pinned", bench_.info()), link_bytes);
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
    score("with kernels as slow as the transfer", "the slower alone", shape,
          std::max(times[0], times[1]), times[2]);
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
    score("later passes, with a pool of half the data", "the first pass", shape, times[0],
          times[1]);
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
    score("200 GB of a repeated file", "a short stream of it", shape,
          times[0] * share(vast_bytes, shape.bytes), times[1]);
    if (const auto free = bench_.device().free_memory(); free && free_before) {
      round_.scores.remark(fmt::format("The 200 GB took {} of the device, with a pool of {}.",
                                       format_amount(*free_before - *free),
                                       format_amount(shape.pool_bytes)));
    }
  }

 private:
  static double share(std::uint64_t bytes, std::uint64_t of) {
    return static_cast<double>(bytes) / static_cast<double>(of);
  }

  void score(const std::string& work, const std::string& peer, const StreamShape& shape,
             double peer_seconds, double own_seconds) const {
    round_.scores.add("`Pipeline`, " + work, peer,
                      fmt::format("{} in chunks of {}", format_amount(shape.bytes),
                                  format_amount(shape.chunk_bytes)),
                      peer_seconds, own_seconds);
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
    score(title, "pinned copies", shape, times[0] * share(shape.bytes, link_bytes), times[1]);
    score(title, "a double buffer", shape, times[2] * share(shape.bytes, shorter.bytes), times[1]);
  }

  const Round& round_;
  measure::Bench& bench_;
  measure::Topology topology_;
  std::deque<measure::ArenaPair> pinned_;
  std::unique_ptr<device::Buffer> spin_result_;
};

}  // namespace

void time_long_pipelines(const Round& round) {
  const std::uint64_t bytes = round.bytes.value_or(8 * GiB);
  const std::uint64_t chunk = std::min(Pipeline::default_chunk_bytes, bytes);
  const StreamShape shape{.bytes = bytes,
                          .chunk_bytes = chunk,
                          .pool_bytes = usual_pool_chunks * chunk,
                          .may_repeat = false};
  Contest contest(round);
  contest.read(shape);
  contest.round_trip(shape);
  contest.slow_kernel(shape);
  contest.half_pool(shape);
  if (!round.bytes) {
    contest.vast(shape);
  }
}

}  // namespace linerate::bench
