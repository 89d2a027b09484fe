#include "move/mapping.hpp"

#include <mutex>
#include <thread>

#include "move/host_copy.hpp"
#include "move/worker_pool.hpp"

namespace linerate::move {
namespace {

// Long enough for the tail of a staged upload, which would otherwise make every later one staged.
constexpr auto patience = std::chrono::milliseconds(1);

void team_copy(std::byte* destination, const std::byte* source, std::uint64_t bytes) {
  parallel_blocks(bytes, mapped_slice_bytes, [&](std::uint64_t offset, std::uint64_t length) {
    stream_copy(destination + offset, source + offset, length);
  });
}

bool falls_idle(device::Queue& queue) {
  const auto reached = queue.device().create_event(device::Timestamps::off);
  queue.record(*reached);
  for (const auto deadline = Clock::now() + patience; !reached->done();) {
    if (Clock::now() > deadline) {
      return false;
    }
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

bool try_mapped(device::Queue& queue, DeviceSpan span, device::Access access,
                const std::function<void(std::byte*)>& use) {
  if (access != device::Access::read && !falls_idle(queue)) {
    return false;
  }
  // PoCL crashes when two threads map the same range, which only one that overwrites it has to
  // itself. Little is lost: one transfer already has the whole team.
  static std::mutex mutex;
  std::unique_lock lock(mutex, std::defer_lock);
  if (access != device::Access::overwrite && !lock.try_lock()) {
    return false;
  }
  std::byte* mapping = queue.map(span, access);
  use(mapping);
  queue.unmap(span, mapping);
  if (lock) {
    queue.finish();
  }
  return true;
}

bool try_mapped_upload(device::Queue& queue, DeviceSpan destination, const std::byte* source) {
  return try_mapped(queue, destination, device::Access::overwrite,
                    [&](std::byte* mapping) { team_copy(mapping, source, destination.size); });
}

bool try_mapped_download(device::Queue& queue, std::byte* destination, DeviceSpan source) {
  return try_mapped(queue, source, device::Access::read,
                    [&](std::byte* mapping) { team_copy(destination, mapping, source.size); });
}

}  // namespace linerate::move
