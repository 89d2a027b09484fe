#include "support/tool.hpp"

#include <sys/wait.h>

#include <cstdlib>

#include <fmt/format.h>

#include "support/devices.hpp"
#include "support/scratch.hpp"

namespace linerate::test {
namespace {

Outcome run(const std::string& program, const std::string& arguments, const std::string& prefix) {
  const Scratch scratch;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string command =
      fmt::format("({} '{}' {}) >{} 2>{}", prefix, (folder / program).string(), arguments,
                  scratch.path("out"), scratch.path("err"));
  // NOLINTNEXTLINE(concurrency-mt-unsafe,bugprone-command-processor): as a user would
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), scratch.read("out"), scratch.read("err")};
}

auto find_pocl() {
  return std::ranges::find(all_devices(), "Portable Computing Language", &device::Info::platform);
}

}  // namespace

std::vector<Json> Outcome::column(const std::string& pointer) const {
  std::vector<Json> values;
  for (const Json& row : rows()) {
    values.push_back(row.value(Json::json_pointer(pointer), Json()));
  }
  return values;
}

Outcome run_tool(const std::string& arguments, const std::string& prefix) {
  return run("linerate", arguments, prefix);
}

Outcome run_with_fault(const std::string& fault, const std::string& arguments,
                       const std::string& prefix) {
  return run("linerate_with_faults", arguments,
             fmt::format("{} LINERATE_FAULT='{}'", prefix, fault));
}

std::string quick(const std::string& command, const std::string& devices,
                  const std::string& flags) {
  return fmt::format("{} --device {} --max-time 10ms --format json {}", command, devices, flags);
}

void WithPocl::SetUp() {
  if (find_pocl() == all_devices().end()) {
    GTEST_SKIP() << "PoCL is not installed";
  }
}

std::string WithPocl::pocl_devices(unsigned count) {
  const std::string& name =
      find_pocl()->name;  // It starts with the driver's, which PoCL 4 changed.
  const std::vector drivers(count, name.substr(0, name.find('-')));
  return fmt::format("POCL_DEVICES='{}'", fmt::join(drivers, " "));
}

}  // namespace linerate::test
