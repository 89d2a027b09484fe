#include <utility>

#include <fmt/core.h>
#include <linerate/error.hpp>
#include <linerate/host_buffer.hpp>

#include "host/allowance.hpp"
#include "move/entry.hpp"

namespace linerate {
namespace {

// Reading the allowance takes 0.3 ms, which below this would show beside the pinning.
constexpr std::uint64_t smallest_checked = 64 * MiB;

}  // namespace

HostBuffer::HostBuffer(Queue queue, std::uint64_t bytes) {
  const auto borrowed = move::enter(queue);
  // Pinning touches every page, so asking for too much would end in an out-of-memory kill.
  if (bytes >= smallest_checked) {
    if (const std::uint64_t available = host::available_memory(); bytes > available) {
      throw OutOfMemory(
          fmt::format("cannot pin {} bytes; the host has {} available", bytes, available));
    }
  }
  if (bytes > 0) {
    memory_ = borrowed->device().allocate_host(device::HostKind::pinned, bytes);
  }
}

HostBuffer::HostBuffer(HostBuffer&&) noexcept = default;

HostBuffer& HostBuffer::operator=(HostBuffer&& other) noexcept {
  HostBuffer taken(std::move(other));
  memory_.swap(taken.memory_);
  return *this;
}

HostBuffer::~HostBuffer() { move::abandon_if_forked(memory_); }

std::byte* HostBuffer::data() const noexcept { return memory_ ? memory_->bytes().data() : nullptr; }

std::size_t HostBuffer::size() const noexcept { return memory_ ? memory_->bytes().size() : 0; }

}  // namespace linerate
