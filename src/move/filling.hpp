#pragma once

#include <cstddef>
#include <cstdint>

#include "device/device.hpp"
#include "move/free_list.hpp"

namespace linerate::move {

/// Up to about here, a driver copies the data into the command instead of starting a DMA.
inline constexpr std::uint64_t largest_inline_write = 32 * KiB;

/// A copy into a slot, like those of host_copy.hpp.
using Fill = void (*)(std::byte* to, const std::byte* from, std::size_t bytes,
                      const std::byte* next);

/// Chooses where an upload leaves its data for the device to pick up.
///
/// DMA is slow to read what a core still caches, so data is streamed to memory. Then it crosses the
/// memory bus three times, and that load slows the DMA by up to a quarter. Data that is parked in
/// the shared cache crosses once, but costs the cores twice the time. So a large team that has no
/// other upload to serve parks its pieces, in a few slots that it reuses.
class Filling : Immovable {
 public:
  Filling(const device::Device& device, std::uint64_t upload_bytes);
  ~Filling();

  /// The slots to ask for.
  [[nodiscard]] Reuse reuse() const { return reuse_; }
  /// How to fill a slot of the kind that was granted.
  [[nodiscard]] Fill of(Reuse granted) const;

 private:
  bool read_by_cpu_;
  bool large_ = false;
  Reuse reuse_ = Reuse::late;
};

}  // namespace linerate::move
