#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "measure/bench.hpp"
#include "measure/dispatch/children.hpp"

namespace linerate::measure {

/// One route by which children are started.
class Dispatcher : Immovable {
 public:
  /// What some steps came to.
  struct Outcome {
    Seconds time;  ///< By the host's clock, until the last child had ended.
    std::uint64_t runs;
  };

  virtual ~Dispatcher() = default;

  /// Dispatches the children of that many steps, waits for them, and checks their counts.
  Outcome run(std::uint64_t steps);
  /// Fields of the row that only this route has, from all runs since `forget`.
  [[nodiscard]] virtual Json extras() const { return Json::object(); }
  virtual void forget() {}

 protected:
  /// In a step, each of the parents dispatches `each`.
  Dispatcher(Bench& bench, std::uint64_t parents, std::uint64_t each);

  [[nodiscard]] device::Queue& queue() const { return queue_; }
  [[nodiscard]] DeviceSpan counts() const { return children_.counts(); }

 private:
  virtual Seconds time(std::uint64_t steps) = 0;

  device::Queue& queue_;
  Children children_;
  std::uint64_t each_;
};

/// Awaits each launch, which is a step. Its time for a batch is as if all had taken the median.
std::unique_ptr<Dispatcher> dispatch_round_trips(Bench& bench);

// The others give a route whose step dispatches `count` children. They throw `Unsupported`.

/// Launches without waiting: one by one, or `recorded` in a graph or a command buffer.
std::unique_ptr<Dispatcher> dispatch_from_host(Bench& bench, std::uint64_t count, bool recorded);

enum class LaunchMode : std::uint8_t { in_order, fire_and_forget, tail };
std::unique_ptr<Dispatcher> dispatch_from_device(Bench& bench, std::uint64_t count,
                                                 std::uint64_t queue_bytes, LaunchMode mode);
std::unique_ptr<Dispatcher> dispatch_as_tasks(Bench& bench, std::uint64_t count,
                                              std::uint64_t queue_bytes);

/// The verified rate of the children that ran, in millions a second.
Figure measure_dispatch(Dispatcher& dispatcher, std::uint64_t count, const StopRule& rule);

}  // namespace linerate::measure
