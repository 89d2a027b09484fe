#include "move/pipeline/progress.hpp"

#include <utility>

namespace linerate::move {
namespace {

// Enough to keep a queue busy with the smallest chunks. A cancellation waits for as many.
constexpr std::size_t most_ahead = 16;

void await_end(device::Event& event) {
  doze_until([&] { return event.done(); });
  event.wait();
}

}  // namespace

void Progress::reach(Step step, std::shared_ptr<device::Event> event, std::function<void()> then) {
  {
    const std::scoped_lock lock(mutex_);
    milestones_.push_back({step, std::move(event), std::move(then)});
  }
  steps_reached_ = step + 1;
  if (milestones_.size() > most_ahead) {
    retire_oldest();
  }
}

void Progress::settle() {
  while (!milestones_.empty()) {
    retire_oldest();
  }
}

void Progress::retire_oldest() {
  await_end(*milestones_.front().event);
  std::unique_lock lock(mutex_);
  const Milestone oldest = std::move(milestones_.front());
  milestones_.pop_front();
  lock.unlock();
  if (oldest.then) {
    oldest.then();
  }
}

bool Progress::hold(device::Queue& queue, Step step) {
  if (!await_enqueued(step)) {
    return false;
  }
  if (const auto event = event_after(step)) {
    queue.hold_until(*event);
  }
  return true;
}

bool Progress::await(Step step) {
  if (!await_enqueued(step)) {
    return false;
  }
  if (const auto event = event_after(step)) {
    await_end(*event);
  }
  return true;
}

bool Progress::await_enqueued(Step step) {
  doze_until([&] { return ended_ || steps_reached_ > step; });
  return steps_reached_ > step;
}

// Null if the step is known to have ended.
std::shared_ptr<device::Event> Progress::event_after(Step step) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(milestones_, step, &Milestone::step);
  return found != milestones_.end() ? found->event : nullptr;
}

}  // namespace linerate::move
