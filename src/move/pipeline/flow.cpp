#include "move/pipeline/flow.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "device/quietly.hpp"
#include "move/entry.hpp"

namespace linerate::move {
namespace {

using Heading = Convoy::Heading;
using std::chrono::nanoseconds;

}  // namespace

Flow::Flow(Station& station, Timeline* timeline, const Shared& shared)
    : station_(station),
      timeline_(timeline),
      shared_(shared),
      label_{.device = station.cache.turn().device, .pass = shared.index},
      schedule_(make_schedule()),
      uploads_(Heading::to_device, std::move(schedule_.uploads), *station.uploads, timeline,
               label_),
      write_backs_(Heading::to_host, std::move(schedule_.write_backs), *station.downloads, timeline,
                   label_) {}

Schedule Flow::make_schedule() {
  const auto flush = [&](std::vector<Transfer> transfers) {
    if (transfers.empty()) {
      return;
    }
    std::ranges::sort(transfers, {}, &Transfer::step);
    Convoy convoy(Heading::to_host, std::move(transfers), *station_.downloads, timeline_, label_);
    shared_.halt.guard([&] { convoy.run({}); });
    convoy.account(shared_.statistics);
  };
  return station_.cache.schedule(shared_.pass.uses, shared_.index, station_.uploads->device(),
                                 flush, shared_.statistics);
}

// An event costs OpenCL as much as a small chunk's kernel. But slots come free later if steps share
// one, so they do only where the slots are many.
Step Flow::steps_for_each_event() const {
  constexpr Step events_in_depth = 4;
  constexpr std::uint64_t most_steps = 8;
  std::uint64_t step_bytes = 0;
  for (const Placement& placement : schedule_.placements) {
    if (timed_ || placement.slots == nullptr) {
      return 1;
    }
    step_bytes += placement.array->chunk_bytes;
  }
  const std::uint64_t steps =
      std::min<std::uint64_t>(schedule_.depth / events_in_depth, largest_piece / step_bytes);
  return static_cast<Step>(std::clamp<std::uint64_t>(steps, 1, most_steps));
}

// Write-backs go on after a halt, until they reach a step that never started.
void Flow::start() {
  timed_ = enter(station_.kernels)->timestamps() == device::Timestamps::on;
  steps_for_each_event_ = steps_for_each_event();
  send(*station_.downloader, write_backs_, {.kernels = &kernels_});
  send(*station_.uploader, uploads_, {&kernels_, &write_backs_.progress(), &shared_.halt});
}

void Flow::send(Courier& courier, Convoy& convoy, const Convoy::Gates& gates) {
  if (!convoy.empty()) {
    courier.send([&halt = shared_.halt, &convoy, gates] {
      halt.guard([&] { convoy.run(gates); });
      convoy.progress().close();
    });
  }
}

Flow::~Flow() {
  if (announced_ < step_) {
    shared_.halt.guard([&] { announce(*enter(station_.kernels)); });
  }
  kernels_.close();
  shared_.halt.guard([&] { kernels_.settle(); });
  station_.uploader->await();
  station_.downloader->await();
  if (shared_.halt.raised()) {  // A stage that threw may have enqueued work that no event follows.
    quietly([&] { enter(station_.kernels, Capture::allowed)->finish(); });
  }
  shared_.halt.guard([&] { uploads_.account(shared_.statistics); });
  shared_.halt.guard([&] { write_backs_.account(shared_.statistics); });
}

void Flow::run_step() {
  const std::uint32_t chunk = station_.cache.turn().chunk_at(step_);
  // While it is borrowed, a stream's device is the current one, as a stage's launches need.
  const auto queue = enter(station_.kernels);
  if (!hold_for_slots(*queue)) {
    return;
  }
  const Parts parts = gather(queue->device(), chunk);
  for (const auto& [written, buffer] : parts.written_in_place) {
    written->torn = true;
  }
  run_stages(*queue, parts, chunk);
  for (const auto& [written, buffer] : parts.written_in_place) {
    queue->publish(buffer);
    written_in_place_.push_back(written);
  }
  if (++step_ - announced_ >= steps_for_each_event_) {
    announce(*queue);
  }
}

bool Flow::hold(device::Queue& queue, Progress& transfers, Step step) {
  if (announced_ < step_ && !transfers.has_reached(step)) {
    announce(queue);  // The transfer may be waiting for that.
  }
  return transfers.hold(queue, step);
}

bool Flow::hold_for_slots(device::Queue& queue) {
  bool uploaded = false;
  for (const Placement& placement : schedule_.placements) {
    if (placement.slots == nullptr) {
      continue;
    }
    const Residency::Visit& visit = placement.visits[step_];
    uploaded = uploaded || (is_uploaded(placement.array->mode) && !visit.hit);
    if (placement.array->mode == Mode::write_only && visit.evicts_earlier_than(step_) &&
        !hold(queue, write_backs_.progress(), visit.evicted)) {
      return false;
    }
  }
  return !uploaded || hold(queue, uploads_.progress(), step_);
}

Flow::Parts Flow::gather(const device::Device& device, std::uint32_t chunk) {
  Parts parts;
  for (const auto& [array, slots, visits] : schedule_.placements) {
    DeviceSpan buffer{};
    if (slots != nullptr) {
      const Residency::Visit& visit = visits[step_];
      buffer = (*slots)[visit.slot].subspan(0, array->length_of(chunk));
      CacheStatistics& statistics = shared_.statistics;
      (visit.hit ? statistics.hits : statistics.misses) += is_uploaded(array->mode) ? 1 : 0;
      statistics.evictions += array->mode != Mode::transient && visit.evicted != none ? 1 : 0;
    } else {
      const bool written = is_written_back(array->mode);
      const auto access = written ? device::Access::update : device::Access::read;
      buffer = parts.wrapped.emplace_back(device.wrap(array->memory_of(chunk), access))->span();
      if (written) {
        parts.written_in_place.emplace_back(&array->written[chunk], buffer);
      }
    }
    parts.of_uses.push_back({buffer, array->offset_of(chunk)});
  }
  return parts;
}

void Flow::run_stages(device::Queue& queue, const Parts& parts, std::uint32_t index) {
  if (timed_) {
    marks_ = {mark(queue, device::Timestamps::on)};
  }
  Chunk chunk{.queue = station_.kernels, .device = label_.device, .index = index};
  for (std::size_t at = 0; at < shared_.pass.stages.size(); ++at) {
    const EnqueuedStage& stage = shared_.pass.stages[at];
    Activity label = label_;
    label.chunk = index;
    chunk.parts.clear();
    for (const std::size_t use : stage.uses) {
      label.bytes += chunk.parts.emplace_back(parts.of_uses[use]).buffer.size;
    }
    const auto start = Clock::now();
    stage.function(chunk);
    queue.check_last_error();
    shared_.times[at].host += Clock::now() - start;
    ++shared_.times[at].chunks;
    if (timed_) {
      marks_.push_back(mark(queue, device::Timestamps::on));
      if (timeline_ != nullptr) {
        timeline_->add(label, marks_[at], marks_[at + 1]);
      }
    }
  }
}

void Flow::announce(device::Queue& queue) {
  announced_ = step_;
  SharedEvent last =
      timed_ && written_in_place_.empty() ? marks_.back() : mark(queue, device::Timestamps::off);
  kernels_.reach(
      step_ - 1, std::move(last),
      [this, marks = std::exchange(marks_, {}), in_place = std::exchange(written_in_place_, {})] {
        for (WrittenBack* written : in_place) {
          *written = {.passes = shared_.index + 1};
        }
        for (std::size_t at = 0; at + 1 < marks.size(); ++at) {
          if (std::optional<nanoseconds>& sum = shared_.times[at].device) {
            *sum += round<nanoseconds>(marks[at + 1]->since(*marks[at]));
          }
        }
      });
}

}  // namespace linerate::move
