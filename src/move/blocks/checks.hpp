#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "device/sides.hpp"
#include "move/blocks/block_list.hpp"

// What is checked of a list, short of overlaps. Each function throws `InvalidArgument`.

namespace linerate::move {

/// The sides by themselves: their kinds, back ends and constness.
void check_sides(Queue queue, const device::Sides& sides);

/// That all blocks lie within their sides. The message names the first that does not, if `blocks`
/// are given. The list must not be empty.
void check_bounds(const device::Sides& sides, const Summary& summary,
                  std::span<const Block> blocks);

/// Where the sides of a list turn out to lie.
struct Placement {
  /// What turns an offset in the source into one in the destination, if they share any memory.
  std::optional<std::uint64_t> source_to_destination;
  bool kernels_reach = true;  ///< Both sides, where they are.
  /// Each side is known to be one allocation, so that a driver takes any range of it.
  bool undivided = true;
};

/// Asks the driver about the sides, and on those that are `anywhere`, about `sample`: blocks that
/// are numbered from `first_number` on.
Placement check_memory(const device::Device& device, const device::Sides& sides,
                       const Summary& summary, std::span<const Block> sample,
                       std::size_t first_number);

/// "block 7 (64 bytes from 4096 to 128)".
std::string describe(const device::Sides& sides, const Block& block, std::size_t number);

}  // namespace linerate::move
