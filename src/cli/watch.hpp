#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/worker.hpp"

namespace linerate::cli {

/// Keeps the `health` of devices up to date. It lives in the main process, since a failure that is
/// worth explaining also ends the worker.
class Watch {
 public:
  /// Takes the first readings.
  Watch(Worker& worker, std::vector<device::Info>& devices);

  void look_at(const std::string& id);
  void look_at_all();

 private:
  Worker& worker_;
  std::vector<device::Info>& devices_;
  std::map<std::string, device::Health> first_;
};

}  // namespace linerate::cli
