#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <tuple>

#include "device/device.hpp"

namespace linerate::move {

/// Whether this process was forked from one that had already used the library. Such a child has
/// neither the workers nor the ring, and drivers do not work in it.
bool in_forked_child();
/// Throws `InvalidState` in such a child.
void refuse_if_forked();

/// For a destructor. In such a child it leaks what `owner` holds: only the parent can talk to the
/// driver.
template <class Owned>
void abandon_if_forked(std::unique_ptr<Owned>& owner) {
  if (in_forked_child()) {
    std::ignore = owner.release();
  }
}

/// A graph can replay only work that the device does alone.
enum class Capture : bool { refused, allowed };

/// What every public function starts with: checks that the call can be made, and wraps the queue.
std::unique_ptr<device::Queue> enter(Queue queue, Capture capture = Capture::refused);

/// The first `bytes` bytes of `span`. Throws `InvalidArgument`, calling the span `role`, unless it
/// has that many and suits `queue`.
DeviceSpan checked_part(Queue queue, DeviceSpan span, std::uint64_t bytes, std::string_view role);

/// Throws `InvalidArgument` for a null pointer, or a range that wraps round.
void check_host_side(const void* host, std::uint64_t bytes);

/// Whether two ranges, neither of them empty, share a byte.
bool overlap(device::Address one, std::uint64_t one_bytes, device::Address other,
             std::uint64_t other_bytes);

}  // namespace linerate::move
