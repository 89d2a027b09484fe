#include "measure/topology.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <ctime>

#include <fmt/chrono.h>
#include <hwloc.h>
#include <linerate/error.hpp>

#include "host/allowance.hpp"

namespace linerate::measure {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

Bitmap make_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

std::vector<unsigned> members_of(hwloc_const_bitmap_t set) {
  std::vector<unsigned> members;
  for (int id = hwloc_bitmap_first(set); id >= 0; id = hwloc_bitmap_next(set, id)) {
    members.push_back(static_cast<unsigned>(id));
  }
  return members;
}

}  // namespace

std::string host_name() {
  utsname system{};
  uname(&system);
  return std::data(system.nodename);
}

Topology::Topology() : topology_(nullptr, hwloc_topology_destroy) {
  hwloc_topology_t created = nullptr;
  if (hwloc_topology_init(&created) == 0) {
    topology_.reset(created);
  }
  if (!topology_ || hwloc_topology_load(created) != 0) {
    throw Error("hwloc could not read this machine's topology");
  }
}

std::uint64_t Topology::last_level_cache_bytes() const {
  for (const hwloc_obj_type_t level :
       {HWLOC_OBJ_L5CACHE, HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE}) {
    std::uint64_t total = 0;
    for (hwloc_obj_t cache = nullptr;
         (cache = hwloc_get_next_obj_by_type(topology_.get(), level, cache)) != nullptr;) {
      total += cache->attr->cache.size;
    }
    if (total > 0) {
      return total;
    }
  }
  return 0;
}

std::vector<unsigned> Topology::numa_nodes() const {
  return members_of(hwloc_topology_get_allowed_nodeset(topology_.get()));
}

std::vector<unsigned> Topology::locate(std::span<const std::byte> memory) const {
  const Bitmap nodes = make_bitmap();
  if (hwloc_bitmap_weight(hwloc_topology_get_complete_nodeset(topology_.get())) == 1) {
    return numa_nodes();
  }
  if (hwloc_get_area_memlocation(topology_.get(), memory.data(), memory.size(), nodes.get(),
                                 HWLOC_MEMBIND_BYNODESET) != 0) {
    return {};
  }
  return members_of(nodes.get());
}

void Topology::move_thread_to(std::optional<unsigned> node) const {
  const Bitmap cpus = make_bitmap();
  if (hwloc_get_proc_cpubind(topology_.get(), getpid(), cpus.get(), HWLOC_CPUBIND_THREAD) != 0) {
    return;
  }
  const hwloc_obj* near =
      node ? hwloc_get_numanode_obj_by_os_index(topology_.get(), *node) : nullptr;
  if (near != nullptr && hwloc_bitmap_intersects(cpus.get(), near->cpuset) != 0) {
    hwloc_bitmap_and(cpus.get(), cpus.get(), near->cpuset);
  }
  hwloc_set_cpubind(topology_.get(), cpus.get(), HWLOC_CPUBIND_THREAD);
}

Json Topology::describe_host() const {
  utsname system{};
  uname(&system);
  hwloc_obj_t package = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0);
  const char* model =
      package != nullptr ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
  return {{"name", host_name()},
          {"time", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
          {"system", fmt::format("{} {} {}", std::data(system.sysname), std::data(system.release),
                                 std::data(system.machine))},
          {"cpu", model != nullptr ? Json(model) : Json()},
          {"usable_cpus", host::usable_cpus()},
          {"cache_bytes", last_level_cache_bytes()},
          {"memory_bytes", hwloc_get_root_obj(topology_.get())->total_memory},
          {"numa_nodes", numa_nodes()}};
}

}  // namespace linerate::measure
