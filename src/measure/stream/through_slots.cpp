#include <cstring>
#include <deque>
#include <optional>

#include "device/quietly.hpp"
#include "measure/requirements.hpp"
#include "measure/stream/streamer.hpp"
#include "move/pipeline/timeline.hpp"

namespace linerate::measure {
namespace {

using Kind = Activity::Kind;

class SlotStreamer final : public Streamer {
 public:
  SlotStreamer(Bench& bench, const StreamShape& shape, Timer timer, std::size_t slots)
      : shape_(shape), records_(timer == Timer::device) {
    while (slots_.size() < slots) {
      slots_.emplace_back(bench, bench.queue(slots_.size(), timer), shape);
    }
  }

  ~SlotStreamer() override {
    for (const Slot& slot : slots_) {
      quietly([&] { slot.queue.finish(); });
    }
  }

  StreamReport run(std::span<std::byte> data, std::uint64_t passes,
                   const ChunkWork& work) override {
    StreamReport report;
    const auto start = Clock::now();
    if (records_) {
      timeline_.emplace(slots_.front().queue, start);
    }
    const std::uint64_t chunks = divide_up(data.size(), shape_.chunk_bytes);
    for (std::uint64_t pass = 0; pass < passes; ++pass) {
      for (std::uint64_t chunk = 0; chunk < chunks + slots_.size(); ++chunk) {
        const std::size_t lane = chunk % slots_.size();
        empty(slots_[lane]);
        if (const std::uint64_t offset = chunk * shape_.chunk_bytes; chunk < chunks) {
          const auto part =
              data.subspan(offset, std::min(shape_.chunk_bytes, data.size() - offset));
          load(slots_[lane], part, {.pass = pass, .chunk = chunk, .bytes = part.size()},
               [&](device::Queue& queue, DeviceSpan span) {
                 work(queue, lane, span, offset, pass);
               });
        }
      }
      report.first_pass = pass == 0 ? Clock::now() - start : report.first_pass;
    }
    report.later_passes = Clock::now() - start - report.first_pass;
    report.moved = {.misses = passes * chunks,
                    .uploaded_bytes = passes * data.size(),
                    .written_back_bytes = shape_.round_trip ? passes * data.size() : 0};
    if (records_) {
      report.timeline = timeline()->take();
    }
    return report;
  }

 private:
  struct Slot {
    Slot(Bench& bench, device::Queue& its_queue, const StreamShape& shape)
        : queue(its_queue),
          buffer(bench.device().allocate(shape.chunk_bytes)),
          done(bench.device().create_event(device::Timestamps::off)) {
      if (!shape.pinned) {
        pinned.emplace(bench.device(), placement_of("pinned", bench.info()), shape.chunk_bytes);
      }
    }

    device::Queue& queue;
    std::unique_ptr<device::Buffer> buffer;
    std::unique_ptr<device::Event> done;
    std::optional<HostArena> pinned;
    std::span<std::byte> occupant;
    Activity label;
  };

  move::Timeline* timeline() { return timeline_ ? &*timeline_ : nullptr; }

  void copy_on_host(const Slot& slot, Kind kind, std::byte* to, const std::byte* from) {
    const auto start = Clock::now();
    std::memcpy(to, from, slot.occupant.size());
    if (timeline_) {
      timeline_->add(move::as_kind(slot.label, kind), start, Clock::now());
    }
  }

  template <class Kernel>
  void load(Slot& slot, std::span<std::byte> part, const Activity& label, const Kernel& kernel) {
    slot.occupant = part;
    slot.label = label;
    std::byte* host = slot.pinned ? slot.pinned->for_host().data() : part.data();
    if (slot.pinned) {
      copy_on_host(slot, Kind::staging, host, part.data());
    }
    const DeviceSpan span = slot.buffer->span().subspan(0, part.size());
    const auto on_device = [&](Kind kind, const auto& enqueue) {
      move::timed(timeline(), move::as_kind(label, kind), slot.queue, enqueue);
    };
    on_device(Kind::upload, [&] { slot.queue.write(span, host, nullptr); });
    on_device(Kind::kernel, [&] { kernel(slot.queue, span); });
    if (shape_.round_trip) {
      on_device(Kind::download, [&] { slot.queue.read(host, span, nullptr); });
    }
    slot.queue.record(*slot.done);
  }

  void empty(Slot& slot) {
    if (slot.occupant.empty()) {
      return;
    }
    slot.done->wait();
    if (shape_.round_trip && slot.pinned) {
      copy_on_host(slot, Kind::unstaging, slot.occupant.data(), slot.pinned->for_host().data());
    }
    slot.occupant = {};
  }

  StreamShape shape_;
  bool records_;
  std::deque<Slot> slots_;
  std::optional<move::Timeline> timeline_;
};

}  // namespace

std::unique_ptr<Streamer> stream_through_slots(Bench& bench, const StreamShape& shape, Timer timer,
                                               std::size_t slots) {
  return std::make_unique<SlotStreamer>(bench, shape, timer, slots);
}

}  // namespace linerate::measure
