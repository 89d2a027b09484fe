#include "move/entry.hpp"

#include <pthread.h>

#include <atomic>
#include <limits>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "device/backends.hpp"

namespace linerate::move {

bool in_forked_child() {
  static std::atomic<bool> forked = false;
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return forked;
}

void refuse_if_forked() {
  if (in_forked_child()) {
    throw InvalidState("linerate was used before this process was forked; fork first, or exec");
  }
}

std::unique_ptr<device::Queue> enter(Queue queue, Capture capture) {
  refuse_if_forked();
  auto borrowed = device::borrow(queue);
  if (capture == Capture::refused && borrowed->is_captured()) {
    throw InvalidState("the stream is being captured, and a graph cannot replay host-side staging");
  }
  return borrowed;
}

DeviceSpan checked_part(Queue queue, DeviceSpan span, std::uint64_t bytes, std::string_view role) {
  if (span.backend != queue.backend) {
    throw InvalidArgument(fmt::format("the queue and the {} belong to different back ends", role));
  }
  if (bytes > span.size) {
    throw InvalidArgument(
        fmt::format("{} bytes do not fit a {} of {} bytes", bytes, role, span.size));
  }
  if (bytes > 0 && span.handle == nullptr) {
    throw InvalidArgument(fmt::format("the {} is null", role));
  }
  if (span.offset > std::numeric_limits<std::uint64_t>::max() - bytes) {
    throw InvalidArgument(fmt::format("the {} runs past the end of the address space", role));
  }
  return span.subspan(0, bytes);
}

void check_host_side(const void* host, std::uint64_t bytes) {
  if (bytes > 0 && host == nullptr) {
    throw InvalidArgument("the host pointer is null");
  }
  if (reinterpret_cast<std::uintptr_t>(host) > std::numeric_limits<std::uint64_t>::max() - bytes) {
    throw InvalidArgument("the transfer runs past the end of the address space");
  }
}

// Two ranges overlap if either starts within the other. A start before the other's wraps around.
bool overlap(device::Address one, std::uint64_t one_bytes, device::Address other,
             std::uint64_t other_bytes) {
  return one.allocation == other.allocation &&
         (other.offset - one.offset < one_bytes || one.offset - other.offset < other_bytes);
}

}  // namespace linerate::move
