#include "support/recorded.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include <fmt/core.h>

#include "report/format.hpp"
#include "report/load.hpp"

namespace linerate::test {

using measure::Json;
using measure::Results;
using measure::Row;

std::string recorded_path(const std::string& name) { return LINERATE_RECORDED "/" + name; }

Results recorded(const std::string& name) { return report::load(recorded_path(name)); }

Row& row_in(Results& results, const std::string& benchmark, const std::string& method,
            const Json& params, const std::string& device) {
  for (Row& row : std::views::reverse(results.rows)) {
    Json own = row.id.params;
    own.update(params);
    if (row.id.benchmark == benchmark && row.id.method == method && row.id.device == device &&
        own == row.id.params) {
      return row;
    }
  }
  throw std::runtime_error(fmt::format("no row {} {} {}", benchmark, method, params.dump()));
}

Row& link_row(Results& results, const std::string& direction, const std::string& device) {
  return row_in(results, "transfer", "driver",
                {{"memory", "pinned"}, {"direction", direction}, {"bytes", 64 * MiB}}, device);
}

void scale(Row& row, double factor) {
  row.figure.value *= factor;
  if (auto& interval = row.figure.interval) {
    interval = {factor * (*interval)[0], factor * (*interval)[1]};
  }
}

void fail(Row& row, const std::string& reason) {
  row.status = measure::Status::failed;
  row.reason = reason;
  row.verified = false;
  row.figure = {};
}

std::string address_of(unsigned gpu) {
  return device::format_pci_address(0, 0x10 * (gpu + 1), 0, 0);
}

Results node_of(unsigned gpus, const std::string& name) {
  static const Results one = recorded();
  Results node{.version = one.version, .host = one.host, .extras = one.extras};
  node.host["name"] = name;
  for (unsigned gpu = 0; gpu < gpus; ++gpu) {
    device::Info& info = node.devices.emplace_back(one.devices.front());
    info.index = gpu;
    info.uuid = fmt::format("{}-{}", name, gpu);
    info.pci_address = address_of(gpu);
    for (const Row& row : one.rows) {
      if (!row.spans_devices()) {
        node.rows.emplace_back(row).id.device = info.id();
      }
    }
    for (unsigned peer = 0; peer < gpus; ++peer) {
      if (peer != gpu) {
        node.rows.push_back(
            {.id = {"peer",
                    "driver",
                    info.id(),
                    {{"pattern", "one-way"},
                     {"access", "write"},
                     {"bytes", 64 * MiB},
                     {"peer", fmt::format("cuda:{}", peer)}}},
             .verified = true,
             .unit = "GB/s",
             .counts = "payload",
             .better = "higher",
             .figure = {360, {{359, 361}}, 6, 450.0, {{"path", "direct"}, {"timer", "device"}}}});
      }
    }
  }
  return node;
}

std::string render(std::string_view format, const Results& results) {
  return std::ranges::find(report::formats(), format, &report::Format::name)
      ->render({.runs = {{"r.json", &results}}});
}

}  // namespace linerate::test
