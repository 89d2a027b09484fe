#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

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
    bool has_interval = false;
    double value = 0;
    double best = 0;  ///< The better end of its interval.
  };

  /// Figures that should be alike.
  struct Series {
    std::string key;
    measure::Row example;
    std::string model;
    std::vector<Sample> samples;
  };

  struct Skip {
    std::uint32_t host = 0;
    std::uint32_t gpu = nobody;
    const std::string* reason = nullptr;
  };

  /// Findings of `least` and graver are faults.
  explicit FleetCensus(Gravity least = Gravity::fail) : least_(least) {}

  void add(const std::string& file, const measure::Results& results);
  void add_unreadable(const std::string& why);
  /// Leaves each GPU one sample in each series: the median of its runs.
  void merge_repeats();

  std::size_t files = 0;
  std::vector<std::string> bad_files;
  std::vector<Host> hosts;
  std::vector<Gpu> gpus;
  std::vector<Series> series;
  std::unordered_map<std::string, std::vector<Skip>> skips;  ///< By the key of their series.

 private:
  using Places = std::map<std::string, std::uint32_t>;  // In `gpus`, by a device's id in one file.

  Places add_devices(std::uint32_t host, const measure::Results& results);
  void add_figures(std::uint32_t host, const Places& places, const measure::Results& results);

  Gravity least_;
  std::set<std::string> reasons_;
  std::map<std::string, std::uint32_t> host_places_;
  std::unordered_map<std::string, std::size_t> series_places_;
};

}  // namespace linerate::report
