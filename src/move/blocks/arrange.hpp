#pragma once

#include <vector>

#include "move/blocks/checks.hpp"

namespace linerate::move {

/// Whether any source could lie on a destination, going by the hulls alone.
bool hulls_meet(const Summary& summary, const Placement& placement);

/// The same copies in their fastest order, with neighbours merged and no empty blocks. Throws
/// `InvalidArgument`, naming both, if a destination overlaps another block.
std::vector<Block> arrange(const BlockList& list, const device::Sides& sides,
                           const Placement& placement);

}  // namespace linerate::move
