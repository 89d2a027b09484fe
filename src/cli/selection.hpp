#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "device/bus.hpp"

namespace linerate::cli {

/// The answers of the back ends that have been asked.
struct Inventory {
  std::map<Backend, device::Census> answers;

  /// In the order of `linerate devices`, with twins marked.
  [[nodiscard]] std::vector<device::Info> devices() const;
  /// A line for each back end.
  [[nodiscard]] std::string describe() const;
};

/// What `--device` and `--platform` ask for.
class Selection {
 public:
  /// Throws `UsageError` for what could name no device on any machine.
  Selection(const std::string& devices, std::optional<std::string> platform);

  /// The back ends that have to be asked. The others' drivers are left alone.
  [[nodiscard]] std::set<Backend> backends() const;

  /// The seats: each device once, unless it is named by its number again, to be its own peer.
  /// Throws `UsageError` if one does not exist, and `NoDevice` if there are none.
  [[nodiscard]] std::vector<device::Info> resolve(const Inventory& inventory) const;

  /// The GPUs on the bus that it asks for: all, NVIDIA's for `cuda`, and none if it picks some.
  [[nodiscard]] std::optional<device::Bus> survey_bus(const Inventory& inventory) const;

 private:
  /// Neither field is `all`; a back end alone is all of its devices; an index alone is a number.
  struct Item {
    std::string text;
    std::optional<Backend> backend;
    std::optional<unsigned> index;
  };

  [[nodiscard]] std::vector<device::Info> matches(const Item& item,
                                                  const std::vector<device::Info>& devices) const;
  [[nodiscard]] std::vector<device::Info> on_platform(std::vector<device::Info> devices) const;

  std::vector<Item> items_;
  std::optional<std::string> platform_;
};

}  // namespace linerate::cli
