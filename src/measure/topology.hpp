#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "measure/result.hpp"

struct hwloc_topology;

namespace linerate::measure {

std::string host_name();

/// The host's caches and NUMA nodes, as far as this process may use them.
class Topology {
 public:
  Topology();

  /// The outermost caches of all usable cores together. Zero if unknown.
  [[nodiscard]] std::uint64_t last_level_cache_bytes() const;
  [[nodiscard]] std::vector<unsigned> numa_nodes() const;
  /// The nodes on which `memory` really lies. Empty if the system does not tell.
  [[nodiscard]] std::vector<unsigned> locate(std::span<const std::byte> memory) const;
  /// Runs the calling thread on the process's CPUs of `node`, or on all of them.
  void move_thread_to(std::optional<unsigned> node) const;
  /// The `host` object of a result file.
  [[nodiscard]] Json describe_host() const;

 private:
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
};

}  // namespace linerate::measure
