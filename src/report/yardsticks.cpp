#include "report/yardsticks.hpp"

#include <algorithm>

#include "report/thresholds.hpp"

namespace linerate::report {
namespace {

using measure::Row;

bool has_bytes(const Row& row, std::uint64_t least) {
  return row.param("bytes").is_number() && row.param("bytes") >= least;
}

bool is_large_one_way_transfer(const Row& row) {
  return is_large_pinned_transfer(row) && row.param("direction") != "duplex";
}

}  // namespace

bool is_large_pinned_transfer(const Row& row) {
  return row.id.benchmark == "transfer" && row.param("memory") == "pinned" &&
         row.param("idle_seconds").is_null() && has_bytes(row, threshold::link_bytes);
}

bool is_yardstick(const Row& row) {
  if (row.id.benchmark == "memory") {
    return row.unit == "GB/s" && row.param("memory") == "device" &&
           has_bytes(row, threshold::memory_bytes) && row.extra("cache_resident") != true;
  }
  return row.id.method == "driver" && is_large_one_way_transfer(row);
}

std::vector<const Row*> yardsticks_of(const measure::Results& results, const device::Info& info) {
  std::vector<const Row*> best;
  const std::string id = info.id();
  for (const Row& row : results.rows) {
    // Memory that was put on another node is slow on purpose.
    if (row.id.device != id || !row.is_ok() || !row.verified || !is_yardstick(row) ||
        (!row.param("numa").is_null() && row.param("numa") != measure::or_null(info.numa_node))) {
      continue;
    }
    const auto alike = std::ranges::find_if(best, [&](const Row* other) {
      return other->id.method == row.id.method &&
             other->param("direction") == row.param("direction");
    });
    if (alike == best.end()) {
      best.push_back(&row);
    } else if (row.figure.value > (*alike)->figure.value) {
      *alike = &row;
    }
  }
  return best;
}

bool is_paced_by_host(const Row& row) {
  const bool crosses_link = row.id.benchmark == "transfer" || row.id.benchmark == "concurrent";
  return !is_large_one_way_transfer(row) && (crosses_link || row.extra("timer") == "host");
}

}  // namespace linerate::report
