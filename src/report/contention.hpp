#pragma once

#include <string>
#include <vector>

#include "measure/result.hpp"
#include "report/thresholds.hpp"

namespace linerate::report {

/// How fast a device's transfer is while another device's runs beside it.
struct Contention {
  std::string device;
  std::string peer;
  std::string direction;
  double share_of_alone = 0;

  [[nodiscard]] bool is_slowed() const {
    return share_of_alone < threshold::least_unhindered_share;
  }
};

/// From the rows of `concurrent` that time each device alone and in pairs.
std::vector<Contention> find_contention(const std::vector<measure::Row>& rows);

}  // namespace linerate::report
