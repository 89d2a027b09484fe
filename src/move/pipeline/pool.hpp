#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "device/device.hpp"
#include "move/pipeline/residency.hpp"

namespace linerate::move {

/// One allocation, cut into equal slots. An allocation for each would take as long as a pass.
struct Slab {
  std::uint64_t slot_bytes = 0;
  std::unique_ptr<device::Buffer> memory;
  std::vector<std::unique_ptr<device::Buffer>> slots;
};

/// The device memory of one array.
class Slots {
 public:
  [[nodiscard]] Slot count() const { return static_cast<Slot>(spans_.size()); }
  [[nodiscard]] DeviceSpan operator[](Slot slot) const { return spans_[slot]; }
  /// How many are left if whole slabs go until there are at most `most`.
  [[nodiscard]] Slot count_within(Slot most) const;

  void add(Slab slab);
  Slab drop_last();

 private:
  std::vector<Slab> slabs_;
  std::vector<DeviceSpan> spans_;
};

/// Allocates slabs, and passes them from one array to the next. The caller keeps to the budget.
class Pool {
 public:
  explicit Pool(std::uint64_t bytes) : bytes_(bytes) {}

  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  /// Leaves at most `most` slots. The device must be done with the others.
  void shrink(Slots& slots, Slot most);
  /// Gives up to `count` slots from what others have let go.
  void reuse(Slots& slots, std::uint64_t slot_bytes, Slot count);
  /// Gives exactly `count` slots. It first frees what was let go and not reused.
  void grow(Slots& slots, std::uint64_t slot_bytes, Slot count, const device::Device& device);
  void free_spares() { spares_.clear(); }

 private:
  std::uint64_t bytes_;
  std::vector<Slab> spares_;
};

}  // namespace linerate::move
