#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "measure/result.hpp"

namespace linerate::test {

using measure::Json;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  /// For a run with `--format json`.
  [[nodiscard]] Json json() const { return Json::parse(out); }
  [[nodiscard]] Json rows() const { return json().at("results"); }
  /// A field of each row, by its JSON pointer.
  [[nodiscard]] std::vector<Json> column(const std::string& pointer) const;
};

/// Runs the real tool through the shell. `prefix` may set variables and limits.
Outcome run_tool(const std::string& arguments, const std::string& prefix = "");

/// The same, with a fault as faulty_main.cpp describes.
Outcome run_with_fault(const std::string& fault, const std::string& arguments,
                       const std::string& prefix = "");

/// A quick command that prints JSON.
std::string quick(const std::string& command, const std::string& devices,
                  const std::string& flags = "");

/// The base of suites that need several devices.
class WithPocl : public testing::Test {
 protected:
  void SetUp() override;
  /// A `prefix` that gives PoCL that many.
  [[nodiscard]] static std::string pocl_devices(unsigned count);
};

}  // namespace linerate::test
