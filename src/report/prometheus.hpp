#pragma once

#include <string>

#include "measure/result.hpp"

namespace linerate::report {

/// Prometheus's text format, in base units and without timestamps, which node_exporter's textfile
/// collector refuses.
std::string prometheus(const measure::Results& results);

}  // namespace linerate::report
