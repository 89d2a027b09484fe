#include "report/device_json.hpp"

#include <charconv>
#include <tuple>

#include "report/fields.hpp"

namespace linerate::report {

using device::Bus;
using device::BusGpu;
using device::Health;
using device::Info;
using device::Link;

template <>
inline constexpr auto fields_of<Link> =
    std::tuple{field("kind", &Link::kind),           field("generation", &Link::generation),
               field("width", &Link::width),         field("max_generation", &Link::max_generation),
               field("max_width", &Link::max_width), field("limit", &Link::limit)};

template <>
inline constexpr auto fields_of<Health> =
    std::tuple{field("throttles", &Health::throttles),
               field("throttled_clock_mhz", &Health::throttled_clock_mhz),
               field("pcie_replays", &Health::pcie_replays),
               field("corrected_ecc_errors", &Health::corrected_ecc_errors),
               field("uncorrected_ecc_errors", &Health::uncorrected_ecc_errors),
               field("other_processes", &Health::other_processes)};

template <>
inline constexpr auto fields_of<Info> =
    std::tuple{field("name", &Info::name),
               field("uuid", &Info::uuid),
               field("kind", &Info::kind),
               field("platform", &Info::platform),
               field("platform_index", &Info::platform_index),
               field("index_in_platform", &Info::index_in_platform),
               field("driver", &Info::driver),
               field("api", &Info::api),
               field("memory_bytes", &Info::memory_bytes),
               field("max_buffer_bytes", &Info::max_buffer_bytes),
               field("max_queue_bytes", &Info::max_queue_bytes),
               field("cache_bytes", &Info::cache_bytes),
               field("compute_units", &Info::compute_units),
               field("clock_mhz", &Info::clock_mhz),
               field("memory_clock_mhz", &Info::memory_clock_mhz),
               field("memory_bus_bits", &Info::memory_bus_bits),
               field("compute_capability", &Info::compute_capability),
               field("copy_engines", &Info::copy_engines),
               field("pci_address", &Info::pci_address),
               field("numa_node", &Info::numa_node),
               field("link", &Info::link),
               field("nvlinks", &Info::nvlinks),
               field("confidential", &Info::confidential),
               field("abilities", &Info::abilities),
               field("same_as", &Info::same_as),
               field("problem", &Info::problem),
               field("health", &Info::health)};

template <>
inline constexpr auto fields_of<BusGpu> =
    std::tuple{field("pci_address", &BusGpu::pci_address), field("vendor", &BusGpu::vendor),
               field("driver", &BusGpu::driver),           field("model", &BusGpu::model),
               field("display", &BusGpu::display),         field("built_in", &BusGpu::built_in),
               field("found_as", &BusGpu::found_as)};

template <>
inline constexpr auto fields_of<Bus> =
    std::tuple{field("gpus", &Bus::gpus), field("unplaced", &Bus::unplaced),
               field("confined_by", &Bus::confined_by)};

Json to_json(const Info& info) {
  Json json{{"id", info.id()}};
  json.update(encode(info));
  return json;
}

Json to_json(const Bus& bus) { return encode(bus); }

Info device_from_json(const Json& json) {
  const std::string id = json.at("id");
  Info info;
  info.backend = id.starts_with("cuda") ? Backend::cuda : Backend::opencl;
  std::from_chars(id.data() + (id.find(':') + 1), id.data() + id.size(), info.index);
  if (info.id() != id) {
    throw InvalidArgument(fmt::format("'{}' is not a device id", id));
  }
  decode(json, info);
  return info;
}

Bus bus_from_json(const Json& json) {
  Bus bus;
  decode(json, bus);
  return bus;
}

}  // namespace linerate::report
