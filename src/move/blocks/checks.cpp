#include "move/blocks/checks.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "kernels/blocks/plan.hpp"
#include "move/entry.hpp"

namespace linerate::move {
namespace {

using kernels::blocks::offset_limit;

// One side of a list, with all that differs between the two.
struct End {
  std::string_view role;
  const BlockSide* side;
  Hull Summary::* hull;
  std::uint64_t Block::* offset;
  device::Access access;
};

std::array<End, 2> ends_of(const device::Sides& sides) {
  return {End{"destination", &sides.destination, &Summary::destination, &Block::destination,
              device::Access::update},
          End{"source", &sides.source, &Summary::source, &Block::source, device::Access::read}};
}

std::string_view name_of(MemoryKind kind) {
  constexpr std::array<std::string_view, 3> names{"device", "pinned", "pageable"};
  return names.at(static_cast<std::size_t>(kind));
}

// Empty if it fits.
std::string misfit(const End& end, std::uint64_t offset, std::uint64_t bytes) {
  if (end.side->is_anywhere && offset == 0) {
    return fmt::format("has a null {}", end.role);
  }
  const std::uint64_t size = end.side->span.size;
  if (!end.side->is_anywhere && (offset > size || bytes > size - offset)) {
    return fmt::format("does not fit a {} of {} bytes", end.role, size);
  }
  if (offset >= offset_limit || bytes >= offset_limit - offset) {
    return fmt::format("reaches the limit of {} in its {}", format_size(offset_limit), end.role);
  }
  return {};
}

// Checks that memory is of the kind that its side states, asking once for each allocation.
class KindCheck {
 public:
  KindCheck(const device::Device& device, const BlockSide& side, Placement& placement)
      : device_(&device), side_(&side), placement_(&placement) {}

  /// The other kind that some of those bytes have.
  std::optional<MemoryKind> other_kind_in(std::uint64_t offset, std::uint64_t bytes) {
    for (const std::uint64_t end = offset + bytes; offset < end;) {
      const std::uint64_t at = address(device::pointer_in(*side_, offset));
      if (const auto known = begin_by_end_.upper_bound(at);
          known != begin_by_end_.end() && known->second <= at) {
        offset += known->first - at;
        continue;
      }
      const auto found = device_->allocation_at(device::pointer_in(*side_, offset));
      if (!found) {
        placement_->kernels_reach = false;
        return std::nullopt;
      }
      if (side_->kind == MemoryKind::pageable) {
        // Parts of it may be pinned, and the rest has no known end.
        placement_->kernels_reach = placement_->undivided = false;
        const bool on_device = found->kind == MemoryKind::device && !found->managed;
        return on_device ? std::optional(found->kind) : std::nullopt;
      }
      if (found->kind != side_->kind && !found->managed) {
        return found->kind;
      }
      placement_->kernels_reach &= side_->kind == MemoryKind::device || found->kernels_reach;
      placement_->undivided &= found->bytes_left >= end - offset;
      if (asked_++ > 0) {  // Most calls ask only once, and should not allocate.
        begin_by_end_[at + found->bytes_left] = at - found->bytes_before;
      }
      offset += std::min(found->bytes_left, end - offset);
    }
    return std::nullopt;
  }

 private:
  const device::Device* device_;
  const BlockSide* side_;
  Placement* placement_;
  std::map<std::uint64_t, std::uint64_t> begin_by_end_;
  std::uint64_t asked_ = 0;
};

void check_kind(KindCheck check, const device::Sides& sides, const End& end, const Hull& hull,
                std::span<const Block> sample, std::size_t first_number) {
  const auto refusal = [&](std::string_view what, MemoryKind found) {
    return InvalidArgument(fmt::format("{} is stated to be {} memory, but has {} memory", what,
                                       name_of(end.side->kind), name_of(found)));
  };
  if (!end.side->is_anywhere) {
    if (const auto other = check.other_kind_in(hull.begin, hull.bytes())) {
      throw refusal(fmt::format("the {}", end.role), *other);
    }
    return;
  }
  for (std::size_t index = 0; index < sample.size(); ++index) {
    const Block& block = sample[index];
    if (const auto other = check.other_kind_in(block.*end.offset, block.bytes)) {
      throw refusal(
          fmt::format("the {} of {}", end.role, describe(sides, block, first_number + index)),
          *other);
    }
    if (end.side->kind == MemoryKind::pageable && block.bytes > 0) {
      break;  // Such memory has no ranges to remember, so each block would cost a call.
    }
  }
}

}  // namespace

void check_sides(Queue queue, const device::Sides& sides) {
  if (sides.from_host() && sides.to_host()) {
    throw InvalidArgument("both sides are in the host; one must be device memory");
  }
  if (sides.destination.is_const) {
    throw InvalidArgument("the destination is const");
  }
  for (const End& end : ends_of(sides)) {
    DeviceSpan span = end.side->span;
    if (end.side->kind != MemoryKind::device) {
      span = {queue.backend, span.handle, address(span.handle), span.size};
    } else if (end.side->is_anywhere && queue.backend != Backend::cuda) {
      throw InvalidArgument(fmt::format("on OpenCL the {} must be a span of one buffer", end.role));
    }
    if (!end.side->is_anywhere) {
      checked_part(queue, span, span.size, end.role);
    }
  }
}

void check_bounds(const device::Sides& sides, const Summary& summary,
                  std::span<const Block> blocks) {
  for (const End& end : ends_of(sides)) {
    const Hull& hull = summary.*end.hull;
    const std::string problem = misfit(end, hull.begin, hull.bytes());
    if (problem.empty() && !summary.overflows) {
      continue;
    }
    for (std::size_t number = 0; number < blocks.size(); ++number) {
      const Block& block = blocks[number];
      if (const std::string own = misfit(end, block.*end.offset, block.bytes);
          block.bytes > 0 && !own.empty()) {
        throw InvalidArgument(fmt::format("{} {}", describe(sides, block, number), own));
      }
    }
    if (blocks.empty()) {
      throw InvalidArgument(fmt::format("a list that runs to offset {} {}", hull.end, problem));
    }
  }
}

Placement check_memory(const device::Device& device, const device::Sides& sides,
                       const Summary& summary, std::span<const Block> sample,
                       std::size_t first_number) {
  const bool has_addresses = sides.destination.is_anywhere || sides.source.is_anywhere;
  Placement placement{.undivided = !has_addresses};
  const auto locate = [&](const End& end) -> device::Address {
    const bool on_device = end.side->kind == MemoryKind::device;
    if (!on_device || end.side->is_anywhere) {
      check_kind({device, *end.side, placement}, sides, end, summary.*end.hull, sample,
                 first_number);
    }
    return on_device ? device.locate_for_kernel(end.side->span, end.access)
                     : device::Address{.offset = address(device::pointer_in(*end.side, 0))};
  };
  const std::array ends = ends_of(sides);
  const device::Address to = locate(ends[0]);
  const device::Address from = locate(ends[1]);
  // A device span can be a view of host memory. Addresses of two kinds only lie among each other.
  const bool mixed = has_addresses && (sides.from_host() || sides.to_host());
  if (to.allocation == from.allocation && !mixed) {
    placement.source_to_destination = from.offset - to.offset;
  }
  return placement;
}

std::string describe(const device::Sides& sides, const Block& block, std::size_t number) {
  const auto place = [](const BlockSide& side, std::uint64_t offset) {
    return side.is_anywhere ? fmt::format("{:#x}", offset) : std::to_string(offset);
  };
  return fmt::format("block {} ({} bytes from {} to {})", number, block.bytes,
                     place(sides.source, block.source),
                     place(sides.destination, block.destination));
}

}  // namespace linerate::move
