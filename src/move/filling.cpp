#include "move/filling.hpp"

#include <atomic>
#include <cstring>

#include "move/host_copy.hpp"
#include "move/worker_pool.hpp"

namespace linerate::move {
namespace {

// Below this, the cost of each DMA limits an upload, and not the memory bus.
constexpr std::uint64_t smallest_large = 4 * MiB;
// A core parks 4 to 5 GB/s, so this many keep up with PCIe 5.
constexpr unsigned team_for_parking = 12;

std::atomic<unsigned> large_uploads_under_way = 0;

}  // namespace

Filling::Filling(const device::Device& device, std::uint64_t upload_bytes)
    : read_by_cpu_(upload_bytes <= largest_inline_write) {
  if (device.maps_in_place()) {
    read_by_cpu_ = true;
    reuse_ = Reuse::early;
  } else if (upload_bytes >= smallest_large) {
    const bool able = has_demotion() && team_size() >= team_for_parking;
    large_ = true;
    reuse_ = large_uploads_under_way++ == 0 && able ? Reuse::early : Reuse::late;
  }
}

Filling::~Filling() {
  if (large_) {
    --large_uploads_under_way;
  }
}

Fill Filling::of(Reuse granted) const {
  if (read_by_cpu_) {
    return [](std::byte* to, const std::byte* from, std::size_t bytes, const std::byte* /*next*/) {
      std::memcpy(to, from, bytes);
    };
  }
  return granted == Reuse::early ? demoting_copy : stream_copy;
}

}  // namespace linerate::move
