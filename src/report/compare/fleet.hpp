#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "report/compare/fleet_census.hpp"

// What the results of many hosts say together.

namespace linerate::report {

/// A node, or one of its GPUs, that is not like the others.
struct Suspect {
  std::string host;
  std::string device;  ///< Empty for the node as a whole, as is the address.
  std::string pci_address;
  double shortfall = 0;  ///< The share that it lacks. A failure counts as 1, a driver as 0.
  std::vector<std::string> reasons;
};

/// One figure, over all GPUs of a model.
struct Spread {
  measure::Case id;
  std::string unit;
  bool is_yardstick = false;
  std::size_t count = 0;
  std::array<double, 5>
      values{};  ///< The least, the 5th percentile, the median, the 95th, the most.
};

struct Model {
  std::string name;
  std::size_t hosts = 0;
  std::size_t devices = 0;
  std::vector<Spread> spreads;
};

struct Fleet {
  std::size_t files = 0;
  std::size_t hosts = 0;
  std::optional<std::size_t> expected_hosts;
  std::vector<Model> models;
  std::vector<Suspect> suspects;       ///< The worst first.
  std::vector<std::string> bad_files;  ///< A sentence for each that is unreadable or incomplete.

  [[nodiscard]] bool lacks_hosts() const { return hosts < expected_hosts.value_or(1); }
  [[nodiscard]] bool passes() const {
    return suspects.empty() && bad_files.empty() && !lacks_hosts();
  }
};

/// Names what is odd. A figure must fall short by `threshold`, and by more than chance explains.
Fleet judge_fleet(FleetCensus& census, double threshold);

}  // namespace linerate::report
