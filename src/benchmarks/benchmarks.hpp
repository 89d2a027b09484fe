#pragma once

#include <vector>

#include "measure/benchmark.hpp"

namespace linerate::benchmarks {

measure::Benchmark transfer();
measure::Benchmark copy();
measure::Benchmark transpose();

/// In the order of the check-up.
inline const std::vector<measure::Benchmark>& all() {
  static const std::vector<measure::Benchmark> benchmarks{transfer(), copy(), transpose()};
  return benchmarks;
}

}  // namespace linerate::benchmarks
