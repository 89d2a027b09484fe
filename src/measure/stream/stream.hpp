#pragma once

#include <functional>
#include <memory>
#include <string>

#include "measure/bench.hpp"
#include "measure/stream/check.hpp"
#include "measure/stream/source.hpp"
#include "measure/stream/streamer.hpp"

namespace linerate::measure {

/// One method of `linerate stream` on a source of its own, with every run checked.
class Stream : Immovable {
 public:
  /// Throws `Unsupported` or `OutOfMemory` if the device or the pool does not allow it.
  Stream(Bench& bench, std::string method, const StreamShape& shape);

  [[nodiscard]] StreamSource& source() { return source_; }

  /// Sets the method up afresh. With `Timer::device`, runs have a timeline.
  void set_up(Timer timer);
  /// A run that changes nothing, on a few chunks if the stream is long.
  void warm_up();
  /// `more` enqueues further work for each chunk.
  StreamReport run(const std::function<void(device::Queue&)>& more = {});
  /// Checks all runs so far. Throws `WrongData`.
  void verify() const;

 private:
  StreamReport run_on(const StreamSource::Window& window, std::uint64_t passes,
                      const std::function<void(device::Queue&)>& more);

  Bench& bench_;
  std::string method_;
  StreamShape shape_;
  StreamSource source_;
  StreamCheck check_;
  std::unique_ptr<Streamer> streamer_;
};

}  // namespace linerate::measure
