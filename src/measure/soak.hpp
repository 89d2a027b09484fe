#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "host/units.hpp"
#include "measure/result.hpp"

namespace linerate::measure {

/// Sums up rows that are measured again and again, in memory that does not grow with the rounds.
class Soak {
 public:
  /// Once a row's history has this many periods, neighbours are merged.
  static constexpr std::size_t most_periods = 64;

  /// `at` counts from the start of the run.
  void add(Row row, Seconds at);

  /// Each row once, with the median over its history. One that has ever failed has failed.
  [[nodiscard]] std::vector<Row> rows(double precision) const;

 private:
  struct Series {
    Row row;  // Its first failure, else its first figure, which then collects the history.
    std::uint64_t rounds = 0;
    std::uint64_t failed_rounds = 0;
    std::uint64_t skipped_rounds = 0;
    std::uint64_t rounds_per_period = 1;

    void add_figure(const Figure& figure, Seconds at);
  };

  std::vector<Series> series_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace linerate::measure
