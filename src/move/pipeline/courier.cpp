#include "move/pipeline/courier.hpp"

#include <utility>

#include "host/threads.hpp"
#include "move/worker_pool.hpp"

namespace linerate::move {

Courier::~Courier() {
  if (thread_.joinable()) {
    set_state(true);
    thread_.join();
  }
}

void Courier::send(std::function<void()> errand) {
  if (!thread_.joinable()) {
    thread_ = host::start_thread(name_, [this] { serve(); });
  }
  errand_ = std::move(errand);
  set_state(true);
}

void Courier::serve() {
  for (await_state(true); errand_; await_state(true)) {
    std::exchange(errand_, nullptr)();
    set_state(false);
  }
}

void Courier::set_state(bool busy) {
  {
    const std::scoped_lock lock(mutex_);
    busy_ = busy;
  }
  changed_.notify_all();
}

void Courier::await_state(bool busy) {
  for (const auto deadline = Clock::now() + spin_time; busy_ != busy && Clock::now() < deadline;) {
    host::relax();
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return busy_ == busy; });
}

}  // namespace linerate::move
