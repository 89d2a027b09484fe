#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/compare/fleet.hpp"
#include "report/findings/findings.hpp"

namespace linerate::report {

/// What a fleet's files are reduced to, one at a time: some dozen bytes for each figure.
class FleetCensus {
 public:
  /// The place of a figure that is the whole node's, or has no peer.
  static constexpr std::uint32_t nobody = ~0U;

  struct Gpu {
    device::Info info;
    std::uint32_t host = 0;
    std::vector<std::string> faults;

    /// "NVIDIA H100 80GB HBM3 (cuda)".
    [[nodiscard]] std::string model() const;
  };

  struct Host {
    std::string name;
    std::map<std::string, std::uint32_t> gpus;  ///< By what tells them apart across files.
    std::vector<std::string> faults;
  };

  struct Sample {
    std::uint32_t host = 0;
    std::uint32_t gpu = nobody;
    std::uint32_t peer = nobody;
    double value = 0;
    double best = 0;  ///< The better end of its interval.
  };

  /// Figures that should be alike.
  struct Series {
    measure::Row example;
    std::string model;
    std::vector<Sample> samples;
  };

  /// Findings of `least` and graver are faults.
  explicit FleetCensus(Gravity least = Gravity::fail) : least_(least) {}

  void add(const std::string& file, const measure::Results& results);
  void add_unreadable(const std::string& why);

  std::size_t files = 0;
  std::vector<std::string> bad_files;
  std::vector<Host> hosts;
  std::vector<Gpu> gpus;
  std::vector<Series> series;

 private:
  using Places = std::map<std::string, std::uint32_t>;  // In `gpus`, by a device's id in one file.

  Places add_devices(std::uint32_t host, const measure::Results& results);
  void add_figures(std::uint32_t host, const Places& places, const measure::Results& results);

  Gravity least_;
  std::map<std::string, std::uint32_t> host_places_;
  std::unordered_map<std::string, std::size_t> series_places_;
};

/// Names what is odd. A figure must fall short by `threshold`, and by more than chance explains.
Fleet judge_fleet(FleetCensus census, double threshold);

}  // namespace linerate::report
