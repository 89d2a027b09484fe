// `upload`, `download` and `HostBuffer` beside the vendor's calls, from one byte up.

#include <array>
#include <cstring>
#include <random>

#include <linerate/linerate.hpp>

#include "bare.hpp"
#include "contest.hpp"
#include "measure/requirements.hpp"

namespace linerate::bench {
namespace {

constexpr std::uint64_t usual_largest = 4 * GiB;

class Transfers {
 public:
  Transfers(const Round& round, std::uint64_t largest)
      : round_(round),
        queue_(round.bench.queue(0, measure::Timer::host)),
        bare_(bare_calls(queue_.view())),
        bytes_(round_up(std::max(largest, 2 * round.bench.cache_bytes()), MiB) + MiB),
        buffer_(queue_.device().allocate(bytes_)),
        pageable_(queue_.device(), measure::placement_of("pageable", round.bench.info()), bytes_),
        pinned_(queue_.device(), measure::placement_of("pinned", round.bench.info()), bytes_),
        random_(round.seed) {
    round.bench.data().fill(buffer_->span(), measure::fresh_pattern());
    for (const measure::HostArena* arena : {&pageable_, &pinned_}) {
      measure::fill(arena->for_host(), 0, measure::fresh_pattern());
    }
  }

  void compare(std::uint64_t bytes, bool up, bool pinned, bool awaited) {
    std::byte* memory = (pinned ? pinned_ : pageable_).for_host().data();
    const auto by_library = [&](DeviceSpan span) {
      up ? upload(queue_.view(), span, memory + span.offset, bytes)
         : download(queue_.view(), memory + span.offset, span, bytes);
    };
    const auto bare = [&](std::byte* host, bool blocking, DeviceSpan span) {
      up ? bare_->upload(span, host + span.offset, blocking)
         : bare_->download(host + span.offset, span, blocking);
    };
    // Without a wait of its own, only CUDA's copy of ordinary memory leaves that to the caller.
    const bool blocking = pinned || !queue_.device().buffers_writes();
    const std::array<std::function<void(DeviceSpan)>, 3> copies{
        by_library, std::bind_front(bare, memory, blocking), [&](DeviceSpan span) {
          span.offset &= ~(4 * KiB - 1);
          bare(pinned_.for_host().data(), false, span);
        }};

    const bool with_ceiling = !pinned && !awaited && bytes >= 64 * MiB;
    const auto times =
        medians_of_rounds(with_ceiling ? 3 : 2, bytes < 128 * MiB ? 9 : 3,
                          [&](std::size_t who) { return time(copies.at(who), bytes, awaited); });
    const std::string work =
        fmt::format("`{}`, {} memory", up ? "upload" : "download", pinned ? "pinned" : "ordinary");
    const std::string input = format_amount(bytes) + (awaited ? ", awaited" : "");
    round_.scores.add(work, "the plain call", input, times[1], times[0]);
    round_.scores.add(work + ", from 64 MiB", "a pinned copy", input, with_ceiling ? times[2] : 0,
                      times[0]);
  }

 private:
  // Each call is on memory that has long left the cache, and at an odd address.
  Seconds time(const std::function<void(DeviceSpan)>& copy, std::uint64_t bytes, bool awaited) {
    const std::uint64_t calls = std::clamp<std::uint64_t>(64 * MiB / bytes, 1, 200);
    const std::uint64_t stride = round_up(bytes, 4 * KiB) + 4 * KiB;
    return time_of([&] {
             for (std::uint64_t call = 1; call <= calls; ++call) {
               cursor_ = cursor_ + stride <= bytes_ ? cursor_ : 0;
               copy(buffer_->span().subspan(cursor_ + random_() % (4 * KiB), bytes));
               cursor_ += stride;
               if (awaited || call == calls) {
                 queue_.finish();
               }
             }
           }) /
           static_cast<double>(calls);
  }

  const Round& round_;
  device::Queue& queue_;
  std::unique_ptr<Bare> bare_;
  std::uint64_t bytes_;
  std::unique_ptr<device::Buffer> buffer_;
  measure::HostArena pageable_;
  measure::HostArena pinned_;
  std::mt19937_64 random_;
  std::uint64_t cursor_ = 0;
};

}  // namespace

void time_transfers(const Round& round) {
  const std::vector<std::uint64_t> sizes = round.sizes_up_to(usual_largest);
  Transfers transfers(round, sizes.back());
  for (const bool pinned : {false, true}) {
    for (const bool up : {true, false}) {
      for (const std::uint64_t bytes : sizes) {
        transfers.compare(bytes, up, pinned, false);
        if (up && !pinned && bytes < 16 * MiB) {  // The others wait in any case.
          transfers.compare(bytes, up, pinned, true);
        }
      }
    }
  }
}

void time_host_buffers(const Round& round) {
  const Queue queue = round.bench.queue(0, measure::Timer::host).view();
  const auto bare = bare_calls(queue);
  for (const std::uint64_t bytes : round.sizes_up_to(usual_largest)) {
    const auto clear = [bytes](void* memory) { std::memset(memory, 0, bytes); };
    const auto times = medians_of_rounds(2, bytes < 16 * MiB ? 51 : 3, [&](std::size_t who) {
      return time_of(
          [&] { who == 0 ? clear(HostBuffer(queue, bytes).data()) : bare->pin(bytes, clear); });
    });
    round.scores.add("`HostBuffer`, made, filled and freed", "the plain calls",
                     format_amount(bytes), times[1], times[0]);
  }
}

}  // namespace linerate::bench
