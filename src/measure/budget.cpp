#include "measure/budget.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "host/units.hpp"
#include "measure/rotation.hpp"

namespace linerate::measure {
namespace {

// A cache that resists scans keeps part of a working set that is only a little larger than it.
constexpr std::uint64_t times_the_cache = 2;
// For the library's ring, a kernel compiler and the driver; then a share, for page tables.
constexpr std::uint64_t host_reserve = 160 * MiB;
constexpr std::uint64_t host_reserve_share = 16;

}  // namespace

std::uint64_t windows_to_defeat(std::uint64_t cache_bytes, const Demand& demand) {
  return divide_up(divide_up(times_the_cache * cache_bytes, demand.tracks),
                   Rotation::stride_for(demand.window_bytes));
}

std::uint64_t Budget::usable_host_bytes() const {
  return host_bytes - std::min(host_reserve + host_bytes / host_reserve_share, host_bytes);
}

void require_room(std::uint64_t bytes, std::uint64_t room, const std::string& where) {
  if (bytes > room) {
    throw OutOfMemory(fmt::format("needs {} {}, which has room for {}", format_amount(bytes), where,
                                  format_amount(room)));
  }
}

std::uint64_t windows_within(std::uint64_t wanted, std::uint64_t window_bytes, std::uint64_t copies,
                             std::uint64_t room, const std::string& where) {
  const std::uint64_t stride = Rotation::stride_for(window_bytes);
  require_room(copies * stride, room, where);
  // Windows beyond the first are a nicety, and may not take more than half of what is free.
  return std::clamp<std::uint64_t>(room / copies / stride / 2, 1, wanted);
}

std::uint64_t windows_that_fit(std::uint64_t wanted, const Demand& demand, const Budget& budget,
                               const device::Info& info) {
  const auto fit = [&](std::uint64_t copies, std::uint64_t room, const std::string& where) {
    wanted = windows_within(wanted, demand.window_bytes, copies, room, where);
  };
  const bool twin_in_host = demand.mirrored || info.can(device::Ability::shares_host_memory);
  const std::uint64_t in_host = (demand.device_alone ? 0 : 1) + (twin_in_host ? 1 : 0);
  fit(demand.tracks, budget.device_bytes, "on " + info.id());
  fit(1, info.max_buffer_bytes, "in one buffer of " + info.id());
  if (in_host > 0) {
    fit(demand.tracks * in_host, budget.usable_host_bytes(), "on the host");
  }
  return wanted;
}

}  // namespace linerate::measure
