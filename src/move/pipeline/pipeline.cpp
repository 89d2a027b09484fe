// The public functions: their checks, and what they keep until a run.

#include <algorithm>
#include <iterator>
#include <mutex>
#include <utility>

#include <fmt/core.h>
#include <linerate/error.hpp>
#include <linerate/pipeline.hpp>

#include "move/entry.hpp"
#include "move/pipeline/run.hpp"

namespace linerate {

class move::PipelineState {
 public:
  /// Keeps the pipeline to the calling thread. Throws `InvalidState` during a run.
  [[nodiscard]] std::unique_lock<std::mutex> lock_idle() {
    std::unique_lock lock(mutex);
    if (running) {
      throw InvalidState("the pipeline is running, and takes only cancel and statistics");
    }
    return lock;
  }

  Pipeline::Array add(Mode mode, const void* data, std::uint64_t bytes, std::uint64_t chunk_bytes) {
    const auto lock = lock_idle();
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the mode says whether it is written
    auto* memory = static_cast<std::byte*>(const_cast<void*>(data));
    for (const Station& station : stations) {
      if (memory != nullptr) {  // It throws for device memory.
        std::ignore = station.uploads->device().pinned_prefix({memory, 1});
      }
    }
    return arrays.add({.mode = mode, .data = memory, .bytes = bytes, .chunk_bytes = chunk_bytes});
  }

  std::uint64_t pool_bytes = 0;
  bool record_timeline = false;
  std::mutex mutex;
  bool running = false;
  Halt halt;
  Arrays arrays;
  std::vector<Station> stations;
  std::vector<Pass> passes = std::vector<Pass>(1);  // The last one is open.
  CacheStatistics statistics;
  std::vector<Activity> timeline;
};

namespace {

using move::Mode;

void check_pass(std::span<const move::Use> uses, std::uint64_t pool_bytes) {
  const move::HostArray& first = *uses.front().array;
  long double needed = 0;  // Many vast transient chunks could pass 2^64.
  for (const move::Use& use : uses) {
    const move::HostArray& array = *use.array;
    if (array.chunks() != first.chunks()) {
      throw InvalidArgument(fmt::format(
          "the arrays of a pass must have as many chunks each: {} bytes in chunks of {} make {}, "
          "and {} bytes in chunks of {} make {}",
          first.bytes, first.chunk_bytes, first.chunks(), array.bytes, array.chunk_bytes,
          array.chunks()));
    }
    needed += static_cast<long double>(std::min(array.bytes, array.chunk_bytes));
  }
  if (needed > static_cast<long double>(pool_bytes)) {
    throw InvalidArgument(fmt::format(
        "a pool of {} bytes is too small: one chunk of each array in the pass takes {:.0f}",
        pool_bytes, needed));
  }
}

}  // namespace

Pipeline::Pipeline(const std::vector<Queue>& queues, std::uint64_t pool_bytes,
                   PipelineOptions options)
    : state_(std::make_unique<move::PipelineState>()) {
  if (queues.empty()) {
    throw InvalidArgument("a pipeline needs at least one queue");
  }
  state_->pool_bytes = pool_bytes;
  state_->record_timeline = options.record_timeline;
  const device::Timestamps timestamps{options.record_timeline};
  move::Turn turn{.devices = static_cast<std::uint32_t>(queues.size())};
  for (const Queue view : queues) {
    const auto queue = move::enter(view);
    if (options.record_timeline && queue->timestamps() == device::Timestamps::off) {
      throw InvalidArgument("a timeline needs a queue with CL_QUEUE_PROFILING_ENABLE");
    }
    state_->stations.push_back({.kernels = view,
                                .context = move::context_of(*queue),
                                .uploads = queue->device().create_queue(timestamps),
                                .downloads = queue->device().create_queue(timestamps),
                                .cache = {turn, pool_bytes, options.always_copy}});
    ++turn.device;
  }
}

Pipeline::Pipeline(Pipeline&&) noexcept = default;

Pipeline& Pipeline::operator=(Pipeline&& other) noexcept {
  Pipeline taken(std::move(other));
  state_.swap(taken.state_);
  return *this;
}

Pipeline::~Pipeline() { move::abandon_if_forked(state_); }

move::PipelineState& Pipeline::state() const {
  move::refuse_if_forked();
  if (!state_) {
    throw InvalidState("the pipeline has been moved from");
  }
  return *state_;
}

Pipeline::Array Pipeline::read_only(const void* data, std::uint64_t bytes,
                                    std::uint64_t chunk_bytes) {
  return state().add(Mode::read_only, data, bytes, chunk_bytes);
}

Pipeline::Array Pipeline::read_write(void* data, std::uint64_t bytes, std::uint64_t chunk_bytes) {
  return state().add(Mode::read_write, data, bytes, chunk_bytes);
}

Pipeline::Array Pipeline::write_only(void* data, std::uint64_t bytes, std::uint64_t chunk_bytes) {
  return state().add(Mode::write_only, data, bytes, chunk_bytes);
}

Pipeline::Array Pipeline::transient(std::uint64_t bytes, std::uint64_t chunk_bytes) {
  return state().add(Mode::transient, nullptr, bytes, chunk_bytes);
}

void Pipeline::host_changed(Array array) {
  const auto lock = state().lock_idle();
  const move::HostArray& changed = state_->arrays.at(array);
  for (move::Station& station : state_->stations) {
    station.cache.invalidate(changed, 0, changed.chunks());
  }
}

void Pipeline::host_changed(Array array, std::uint64_t offset, std::uint64_t bytes) {
  const auto lock = state().lock_idle();
  const move::HostArray& changed = state_->arrays.at(array);
  if (offset > changed.bytes || bytes > changed.bytes - offset) {
    throw InvalidArgument(fmt::format("{} bytes at offset {} do not fit an array of {} bytes",
                                      bytes, offset, changed.bytes));
  }
  for (move::Station& station : state_->stations) {
    station.cache.invalidate(changed, offset / changed.chunk_bytes,
                             bytes > 0 ? divide_up(offset + bytes, changed.chunk_bytes) : 0);
  }
}

void Pipeline::remove(Array array) {
  const auto lock = state().lock_idle();
  const move::HostArray& removed = state_->arrays.at(array);
  for (const move::Pass& pass : state_->passes) {
    if (std::ranges::count(pass.uses, &removed, &move::Use::array) > 0) {
      throw InvalidState("an enqueued stage names the array; run the pipeline first");
    }
  }
  for (move::Station& station : state_->stations) {
    station.cache.remove(removed);
  }
  state_->arrays.remove(removed);
}

std::future<StageTimes> Pipeline::enqueue(const std::vector<Array>& arrays, Stage stage) {
  const auto lock = state().lock_idle();
  if (arrays.empty() || !stage) {
    throw InvalidArgument("a stage needs a function and at least one array");
  }
  move::Pass& pass = state_->passes.back();
  std::vector<move::Use> uses = pass.uses;
  std::vector<std::size_t> places;
  for (const Array name : arrays) {
    move::HostArray* array = &state_->arrays.at(name);
    places.push_back(std::ranges::find(uses, array, &move::Use::array) - uses.begin());
    if (places.back() == uses.size()) {
      uses.push_back({.array = array});
    }
  }
  check_pass(uses, state_->pool_bytes);
  std::promise<StageTimes> promise;
  std::future<StageTimes> future = promise.get_future();
  pass.stages.push_back({std::move(stage), std::move(places), std::move(promise)});
  pass.uses = std::move(uses);
  return future;
}

void Pipeline::barrier(std::function<void()> between) {
  const auto lock = state().lock_idle();
  if (std::vector<move::Pass>& passes = state_->passes; between || !passes.back().stages.empty()) {
    passes.emplace_back();
    passes[passes.size() - 2].then = std::move(between);
  }
}

void Pipeline::run() {
  move::PipelineState& state = this->state();
  std::vector<move::Pass> passes(1);  // Outlives the lock: a stage's destructor may call back.
  auto lock = state.lock_idle();
  passes.swap(state.passes);
  state.arrays.forget_what_was_written();
  state.timeline.clear();
  state.running = true;
  CacheStatistics statistics = state.statistics;
  lock.unlock();

  const auto tally = [&](std::vector<Activity> activities) {
    std::ranges::stable_sort(activities, {}, &Activity::start);
    const std::scoped_lock briefly(state.mutex);
    state.statistics = statistics;
    std::ranges::copy(activities, std::back_inserter(state.timeline));
  };
  state.halt.guard([&] {
    move::run_passes(passes, state.stations, state.record_timeline,
                     {state.halt, statistics, tally});
  });

  lock.lock();
  state.running = false;
  if (const std::exception_ptr reason = state.halt.take()) {
    for (move::Station& station : state.stations) {
      station.cache.clear();
    }
    for (move::Pass& pass : passes) {
      for (move::EnqueuedStage& stage : pass.stages) {
        if (stage.promise) {
          stage.promise->set_exception(reason);
        }
      }
    }
    std::rethrow_exception(reason);
  }
}

void Pipeline::cancel() {
  const std::scoped_lock lock(state().mutex);
  const std::vector<move::Pass>& passes = state_->passes;
  if (state_->running || passes.size() > 1 || !passes.back().stages.empty()) {
    state_->halt.raise(std::make_exception_ptr(Cancelled("the run was cancelled")));
  }
}

CacheStatistics Pipeline::statistics() const {
  const std::scoped_lock lock(state().mutex);
  return state_->statistics;
}

std::vector<WrittenBack> Pipeline::written_back(Array array) const {
  const auto lock = state().lock_idle();
  const move::HostArray& asked = state_->arrays.at(array);
  return asked.written.empty() ? std::vector<WrittenBack>(asked.chunks()) : asked.written;
}

std::vector<Activity> Pipeline::timeline() const {
  const auto lock = state().lock_idle();
  return state_->timeline;
}

}  // namespace linerate
