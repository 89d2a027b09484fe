#pragma once

#include "device/device.hpp"
#include "device/quietly.hpp"

namespace linerate::device {

/// Waits for a queue as it goes, so that a failure leaves no work under way in memory that is then
/// freed. Declare it after that memory.
class Drain : Immovable {
 public:
  explicit Drain(Queue& queue) : queue_(queue) {}
  ~Drain() {
    quietly([&] { queue_.finish(); });
  }

 private:
  Queue& queue_;
};

}  // namespace linerate::device
