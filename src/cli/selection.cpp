#include "cli/selection.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/words.hpp"

namespace linerate::cli {
namespace {

using device::Info;
using Devices = std::vector<Info>;

Devices each_gpu_once(Devices devices) {
  const auto is_cpu = [](const Info& info) { return info.is_cpu(); };
  if (!std::ranges::all_of(devices, is_cpu)) {
    std::erase_if(devices, [&](const Info& info) { return is_cpu(info) || !info.same_as.empty(); });
  }
  return devices;
}

}  // namespace

Devices Inventory::devices() const {
  Devices devices;
  for (const auto& [backend, census] : answers) {
    devices.insert(devices.end(), census.devices.begin(), census.devices.end());
  }
  device::mark_twins(devices);
  return devices;
}

std::string Inventory::describe() const {
  std::string text;
  for (const auto& [backend, census] : answers) {
    for (const Info& info : census.devices) {
      text += fmt::format("\n  {}: {}", info.id(), info.name);
    }
    if (!census.problem.empty()) {
      text += fmt::format("\n  {}: {}", device::name_of(backend), census.problem);
    }
  }
  return text;
}

Selection::Selection(const std::string& devices, std::optional<std::string> platform)
    : platform_(std::move(platform)) {
  for (const std::string& text : for_flag("--device", [&] { return split_list(devices); })) {
    const std::vector<std::string> parts = split(normalise(text), ":");
    Item item{.text = text, .index = parse_index(normalise(parts.back()))};
    for (const Backend backend : {Backend::cuda, Backend::opencl}) {
      if (parts.front() == device::name_of(backend)) {
        item.backend = backend;
      }
    }
    const std::size_t understood = (item.backend ? 1 : 0) + (item.index ? 1 : 0);
    if (understood != parts.size() && normalise(text) != "all") {
      throw UsageError(
          fmt::format("--device: '{}' is not all, cuda, opencl, cuda:N, opencl:N or a row of "
                      "`linerate devices`",
                      text));
    }
    items_.push_back(std::move(item));
  }
}

std::set<Backend> Selection::backends() const {
  std::set<Backend> backends;
  for (const Item& item : items_) {
    if (item.backend) {
      backends.insert(*item.backend);
    } else if (!platform_) {
      backends.insert({Backend::cuda, Backend::opencl});
    }
  }
  if (platform_) {
    backends.insert(Backend::opencl);
  }
  return backends;
}

Devices Selection::on_platform(Devices devices) const {
  if (!platform_) {
    return devices;
  }
  const std::string wanted = normalise(*platform_);
  const auto number = parse_index(wanted);
  std::set<std::string> all;
  std::set<std::string> matching;
  std::erase_if(devices, [&](const Info& info) {
    if (!info.platform_index) {
      return true;
    }
    const std::string& label =
        *all.insert(fmt::format("{} ({})", *info.platform_index, info.platform)).first;
    const bool match = number ? info.platform_index == number
                              : normalise(info.platform).find(wanted) != std::string::npos;
    if (match) {
      matching.insert(label);
    }
    return !match;
  });
  if (!all.empty() && (matching.size() != 1 || wanted.empty())) {
    throw UsageError(
        fmt::format("--platform: '{}' does not pick one of {}", *platform_, fmt::join(all, ", ")));
  }
  return devices;
}

Devices Selection::matches(const Item& item, const Devices& devices) const {
  const bool whole_opencl = item.backend == Backend::opencl && !item.index;
  Devices found = !item.backend || whole_opencl ? on_platform(devices) : devices;
  if (item.backend) {
    std::erase_if(found, [&](const Info& info) {
      return info.backend != item.backend || info.index != item.index.value_or(info.index);
    });
    return found;
  }
  if (item.index) {
    return *item.index < found.size() ? Devices{found[*item.index]} : Devices{};
  }
  return platform_ ? found : each_gpu_once(found);
}

Devices Selection::resolve(const Inventory& inventory) const {
  const Devices devices = inventory.devices();
  Devices selected;
  std::set<std::string> named_by_number;
  for (const Item& item : items_) {
    const Devices found = matches(item, devices);
    const auto answer =
        item.backend ? inventory.answers.find(*item.backend) : inventory.answers.end();
    const bool broken = answer != inventory.answers.end() && answer->second.broken;
    if (found.empty() && item.index && !devices.empty() && !broken) {
      throw UsageError(fmt::format("--device: there is no device '{}'{}; there are:{}", item.text,
                                   platform_ && !item.backend ? " on that platform" : "",
                                   inventory.describe()));
    }
    if (found.empty()) {
      throw NoDevice(fmt::format("no usable device for '{}':{}", item.text, inventory.describe()));
    }
    for (const Info& info : found) {
      const bool named_again = item.index && !named_by_number.insert(info.id()).second;
      if (named_again || std::ranges::find(selected, info.id(), &Info::id) == selected.end()) {
        selected.push_back(info);
      }
    }
  }
  return selected;
}

std::optional<device::Bus> Selection::survey_bus(const Inventory& inventory) const {
  const auto has_all_of = [&](std::optional<Backend> backend) {
    return std::ranges::any_of(
        items_, [&](const Item& item) { return item.backend == backend && !item.index; });
  };
  const bool everything = has_all_of(std::nullopt) && !platform_;
  if (!everything && !has_all_of(Backend::cuda)) {
    return std::nullopt;
  }
  device::Bus bus = device::survey_bus(inventory.devices());
  std::erase_if(bus.gpus, [&](const device::BusGpu& gpu) {
    return !everything && gpu.vendor != device::nvidia;
  });
  return bus;
}

}  // namespace linerate::cli
