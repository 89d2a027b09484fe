#include "measure/stream/stream.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace linerate::measure {
namespace {

constexpr std::uint64_t chunks_to_warm_up = 4;

bool is_by_hand(const std::string& method) {
  return method == "serial" || method == "double-buffer";
}

// The chunks that a method cannot do without, each on a queue of its own.
std::size_t slots_of(const std::string& method) { return method == "double-buffer" ? 2 : 1; }

// Gives the host memory that is left for the source.
std::uint64_t reserve(Bench& bench, const std::string& method, const StreamShape& shape) {
  const device::Info& info = bench.info();
  const bool shared = info.can(device::Ability::shares_host_memory);
  if (method == "in-place" && !shared) {
    throw Unsupported(info.id() + " does not share the host's memory");
  }
  const std::uint64_t in_slots = slots_of(method) * shape.chunk_bytes;
  if (in_slots > shape.pool_bytes) {
    throw Unsupported(fmt::format("{} needs --pool {}x, which is {}, and it has {}", method,
                                  slots_of(method), format_size(in_slots),
                                  format_size(shape.pool_bytes)));
  }
  const std::uint64_t in_pool =
      method == "in-place" ? 0 : std::min(shape.pool_bytes, shape.chunks() * shape.chunk_bytes);
  const std::uint64_t on_device = is_by_hand(method) ? in_slots : in_pool;
  const std::uint64_t on_host = (shared ? on_device : 0) + (is_by_hand(method) ? in_slots : 0);
  const Budget budget = bench.vacate();
  require_room(on_device, budget.device_bytes, "on " + info.id());
  require_room(shape.chunk_bytes, info.max_buffer_bytes, "in one buffer of " + info.id());
  require_room(on_host, budget.usable_host_bytes(), "on the host");
  return budget.usable_host_bytes() - on_host;
}

}  // namespace

Stream::Stream(Bench& bench, std::string method, const StreamShape& shape)
    : bench_(bench),
      method_(std::move(method)),
      shape_(shape),
      source_(bench, shape, reserve(bench, method_, shape)),
      check_(bench, shape, source_, slots_of(method_)) {
  set_up(Timer::host);
}

void Stream::set_up(Timer timer) {
  streamer_.reset();  // Two might not fit.
  streamer_ = is_by_hand(method_)
                  ? stream_through_slots(bench_, shape_, timer, slots_of(method_))
                  : stream_through_library(bench_, shape_, timer, method_ != "in-place");
}

void Stream::warm_up() {
  StreamSource::Window window = source_.next(0);
  if (shape_.is_long()) {
    window.data = window.data.first(std::min(shape_.bytes, chunks_to_warm_up * shape_.chunk_bytes));
  }
  run_on(window, 1, {});
}

StreamReport Stream::run(const std::function<void(device::Queue&)>& more) {
  return run_on(source_.next(shape_.round_trip ? shape_.passes : 0), shape_.passes, more);
}

void Stream::verify() const {
  check_.verify();
  if (shape_.round_trip) {
    source_.verify();
  }
}

StreamReport Stream::run_on(const StreamSource::Window& window, std::uint64_t passes,
                            const std::function<void(device::Queue&)>& more) {
  const auto work = [&](device::Queue& queue, std::size_t lane, DeviceSpan chunk,
                        std::uint64_t offset, std::uint64_t pass) {
    check_.enqueue(queue, lane, chunk, window, offset, pass);
    if (more) {
      more(queue);
    }
  };
  check_.expect(window, passes);
  return streamer_->run(window.data, passes, work);
}

}  // namespace linerate::measure
