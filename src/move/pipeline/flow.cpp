#include "move/pipeline/flow.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "host/threads.hpp"
#include "move/entry.hpp"
#include "move/quietly.hpp"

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
    try {
      convoy.run([](const Transfer& /*transfer*/) { return true; });
    } catch (...) {
      convoy.account(shared_.statistics);
      throw;
    }
    convoy.account(shared_.statistics);
  };
  return station_.cache.schedule(shared_.pass.uses, shared_.index, station_.uploads->device(),
                                 flush, shared_.statistics);
}

// Transfers wait on the host, and not in their queues: there they would sit on slots of the ring,
// and a write-back would follow even a kernel that has failed.
void Flow::start() {
  start_thread(uploader_, "linerate-up", uploads_, [this](const Transfer& transfer) {
    Progress& frees_slot =
        is_written_back(transfer.array->mode) ? write_backs_.progress() : kernels_;
    return !shared_.halt.raised() && (transfer.after == none || frees_slot.await(transfer.after));
  });
  start_thread(downloader_, "linerate-down", write_backs_,
               [this](const Transfer& transfer) { return kernels_.await(transfer.step); });
}

void Flow::start_thread(std::thread& thread, const char* name, Convoy& convoy, Convoy::Gate gate) {
  if (!convoy.empty()) {
    thread = host::start_thread(name, [this, &convoy, gate = std::move(gate)] {
      shared_.halt.guard([&] { convoy.run(gate); });
      convoy.progress().end();
    });
  }
}

Flow::~Flow() {
  kernels_.end();
  if (!downloader_.joinable()) {
    write_backs_.progress().end();
  }
  // A stage that threw may have enqueued work that no event follows.
  const auto drain = [&] { enter(station_.kernels, Capture::allowed)->finish(); };
  shared_.halt.guard([&] { kernels_.settle(); });
  for (std::thread* thread : {&uploader_, &downloader_}) {
    if (thread->joinable()) {
      thread->join();
    }
  }
  if (shared_.halt.raised()) {
    quietly(drain);
  }
  shared_.halt.guard([&] { uploads_.account(shared_.statistics); });
  shared_.halt.guard([&] { write_backs_.account(shared_.statistics); });
}

bool Flow::hold_for_slots(device::Queue& queue, Step step) {
  bool uploaded = false;
  for (const Placement& placement : schedule_.placements) {
    if (placement.slots == nullptr) {
      continue;
    }
    const Residency::Visit& visit = placement.visits[step];
    uploaded = uploaded || (is_uploaded(placement.array->mode) && !visit.hit);
    if (placement.array->mode == Mode::write_only && visit.evicted < step &&
        !write_backs_.progress().hold(queue, visit.evicted)) {
      return false;
    }
  }
  return !uploaded || uploads_.progress().hold(queue, step);
}

void Flow::count(const Placement& placement, Step step) {
  const Residency::Visit& visit = placement.visits[step];
  if (is_uploaded(placement.array->mode)) {
    ++(visit.hit ? shared_.statistics.hits : shared_.statistics.misses);
  }
  if (placement.array->mode != Mode::transient && visit.evicted != none) {
    ++shared_.statistics.evictions;
  }
}

void Flow::run_step() {
  const Step step = next_step_++;
  const std::uint32_t index = station_.cache.turn().chunk_at(step);
  // While it is borrowed, a stream's device is the current one, as a stage's launches need.
  const auto queue = enter(station_.kernels);
  if (!hold_for_slots(*queue, step)) {
    return;
  }

  std::vector<ChunkPart> parts;
  std::vector<std::unique_ptr<device::Buffer>> wrapped;
  std::vector<std::pair<WrittenBack*, DeviceSpan>> written_in_place;
  for (const Placement& placement : schedule_.placements) {
    HostArray& array = *placement.array;
    DeviceSpan buffer{};
    if (placement.slots != nullptr) {
      buffer = (*placement.slots)[placement.visits[step].slot].subspan(0, array.length_of(index));
      count(placement, step);
    } else {
      const bool written = is_written_back(array.mode);
      const auto access = written ? device::Access::update : device::Access::read;
      buffer = wrapped.emplace_back(queue->device().wrap(array.memory_of(index), access))->span();
      if (written) {
        written_in_place.emplace_back(&array.written[index], buffer);
      }
    }
    parts.push_back({buffer, array.offset_of(index)});
  }

  const device::Timestamps timestamps = queue->timestamps();
  const bool is_timed = timestamps == device::Timestamps::on;
  std::vector<std::shared_ptr<device::Event>> marks;
  if (is_timed) {
    marks.push_back(mark(*queue, timestamps));
  }
  for (const auto& [written, buffer] : written_in_place) {
    written->torn = true;
  }
  Chunk chunk{.queue = station_.kernels, .device = label_.device, .index = index};
  for (std::size_t at = 0; at < shared_.pass.stages.size(); ++at) {
    const EnqueuedStage& stage = shared_.pass.stages[at];
    Activity label = label_;
    label.chunk = index;
    chunk.parts.clear();
    for (const std::size_t use : stage.uses) {
      label.bytes += chunk.parts.emplace_back(parts[use]).buffer.size;
    }
    const auto start = Clock::now();
    stage.function(chunk);
    shared_.times[at].host += Clock::now() - start;
    ++shared_.times[at].chunks;
    if (is_timed) {
      marks.push_back(mark(*queue, timestamps));
      if (timeline_ != nullptr) {
        timeline_->add(label, marks[at], marks[at + 1]);
      }
    }
  }
  for (const auto& [written, buffer] : written_in_place) {
    queue->publish(buffer);
  }

  auto last = is_timed && written_in_place.empty() ? marks.back() : mark(*queue, timestamps);
  kernels_.reach(step, std::move(last), [this, marks, written_in_place] {
    for (std::size_t at = 0; at + 1 < marks.size(); ++at) {
      if (std::optional<nanoseconds>& sum = shared_.times[at].device) {
        *sum += round<nanoseconds>(marks[at + 1]->since(*marks[at]));
      }
    }
    for (const auto& [written, buffer] : written_in_place) {
      *written = {.passes = shared_.index + 1};
    }
  });
}

}  // namespace linerate::move
