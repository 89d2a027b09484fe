#include "report/device_list.hpp"

#include <fmt/format.h>

#include "host/units.hpp"
#include "report/layout.hpp"
#include "report/names.hpp"

namespace linerate::report {
namespace {

using device::LinkKind;

std::string describe_nvlinks(const device::NvLinks& links) {
  std::string text;
  for (const auto& [far_end, limit] : links) {
    text += fmt::format("{}{} GB/s to {}", text.empty() ? "" : ", ", format_figure(limit), far_end);
  }
  return text;
}

std::string number(std::optional<unsigned> value) { return value ? std::to_string(*value) : ""; }

}  // namespace

std::string pcie_name(const device::Link& link) {
  return fmt::format("PCIe {}.0 x{}", link.generation, link.width);
}

std::string describe_link(const device::Link& link) {
  std::string text;
  switch (link.kind) {
    case LinkKind::unknown:
      return "link not identified";
    case LinkKind::shared_memory:
      return "shares the host's memory";
    case LinkKind::chip_to_chip:
      text = "chip-to-chip link";
      break;
    case LinkKind::pcie:
      text = pcie_name(link);
      if (link.max_generation > link.generation || link.max_width > link.width) {
        text += fmt::format(" of {}.0 x{} possible", link.max_generation, link.max_width);
      }
      break;
  }
  return link.limit ? fmt::format("{}, limit {} GB/s", text, format_figure(*link.limit)) : text;
}

std::string describe_device(const device::Info& info) {
  std::string text = info.name;
  if (!info.driver.empty()) {
    text += ", driver " + info.driver;
  }
  text += ", " + describe_link(info.link);
  if (info.numa_node) {
    text += ", NUMA node " + number(info.numa_node);
  }
  return wrap(info.id() + "  ", text);
}

std::string device_list(const std::vector<device::Info>& devices) {
  std::string text;
  for (std::size_t row = 0; row < devices.size(); ++row) {
    const device::Info& info = devices[row];
    text += row > 0 ? "\n" : "";
    text += wrap(fmt::format("{:<2} {}  ", row, info.id()),
                 fmt::format("{} ({})", info.name, name_of(info.kind)));
    const auto line = [&](std::string_view title, const std::string& value) {
      text += wrap(fmt::format("   {:<20}", title), value.empty() ? "-" : value);
    };
    const auto line_if_any = [&](std::string_view title, const std::string& value) {
      if (!value.empty()) {
        line(title, value);
      }
    };
    std::vector<std::string> abilities(info.abilities.size());
    std::ranges::transform(info.abilities, abilities.begin(), name_of<device::Ability>);
    line_if_any("cannot be used", info.problem);
    line_if_any("same GPU as", info.same_as);
    if (info.platform_index) {
      line("platform", fmt::format("{}: {}, device {}", *info.platform_index, info.platform,
                                   number(info.index_in_platform)));
    }
    line("driver", fmt::format("{} ({})", info.driver, info.api));
    const auto limit = info.memory_limit();
    line("memory", format_amount(info.memory_bytes) +
                       (limit ? fmt::format(", limit {} GB/s", format_figure(*limit)) : ""));
    line("PCI address", info.pci_address);
    line("link", describe_link(info.link));
    line_if_any("NVLink", describe_nvlinks(info.nvlinks.value_or(device::NvLinks{})));
    line("NUMA node", number(info.numa_node));
    line("compute capability", info.compute_capability);
    line("copy engines", number(info.copy_engines));
    line_if_any("device queue",
                info.max_queue_bytes > 0 ? "up to " + format_size(info.max_queue_bytes) : "");
    line("abilities", fmt::format("{}", fmt::join(abilities, ", ")));
  }
  return text;
}

}  // namespace linerate::report
