#pragma once

#include <memory>
#include <vector>

#include "move/blocks/way.hpp"
#include "move/per_context.hpp"

namespace linerate::move {

/// What a `PreparedBlocks` holds, unless it is empty.
class PreparedList : Immovable {
 public:
  /// The sides and bounds of `given` must have been checked.
  PreparedList(device::Queue& queue, const device::Sides& sides, const BlockList& given);

  /// Between `moved`, or if that is null, the sides that it was prepared for.
  void run(Queue view, const device::Sides* moved) const;

 private:
  [[nodiscard]] Placement check_move(const device::Queue& queue, const device::Sides& moved) const;

  ContextKey context_;
  device::Sides sides_;
  device::Traits traits_;
  Summary summary_;
  Placement placement_;
  std::vector<Block> blocks_;  // Dropped once a kernel's table holds them.
  BlockList list_;
  Way way_;
  BlockLaunch launch_;
  std::unique_ptr<device::Buffer> table_;
  PiecePlans pieces_;
};

}  // namespace linerate::move
