#pragma once

#include <vector>

#include "measure/benchmark.hpp"

namespace linerate::benchmarks {

measure::Benchmark transfer();
measure::Benchmark copy();
measure::Benchmark transpose();
measure::Benchmark stream();
measure::Benchmark dispatch();

/// In the order of the check-up.
inline const std::vector<measure::Benchmark>& all() {
  static const std::vector<measure::Benchmark> benchmarks{transfer(), copy(), transpose(), stream(),
                                                          dispatch()};
  return benchmarks;
}

}  // namespace linerate::benchmarks
