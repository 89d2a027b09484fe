#pragma once

#include <algorithm>
#include <vector>

#include "benchmarks/listed.hpp"
#include "measure/benchmark.hpp"

namespace linerate::benchmarks {

/// Those that CMakeLists.txt in this folder lists, in its order.
const std::vector<measure::Benchmark>& all();

/// It must exist.
inline const measure::Benchmark& named(const std::string& name) {
  return *std::ranges::find(all(), name, &measure::Benchmark::name);
}

}  // namespace linerate::benchmarks
