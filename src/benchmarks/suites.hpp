#pragma once

#include <map>
#include <string>
#include <vector>

namespace linerate::benchmarks {

/// A benchmark at the settings of the check-up, except for these flags.
struct SuitePart {
  std::string benchmark;
  std::map<std::string, std::vector<std::string>> flags;
};

/// The figures that other tools give for one device, by the tool's name.
inline const std::map<std::string, std::vector<SuitePart>>& suites() {
  static const std::map<std::string, std::vector<SuitePart>> suites{
      {"nvbandwidth",
       {{"transfer", {{"--memory", {"pinned"}}, {"--size", {"64MiB"}}}},
        {"memory", {{"--memory", {"pinned"}}, {"--method", {"latency"}}}},
        {"memory", {{"--memory", {"device"}}, {"--method", {"driver"}}}}}},
      {"clpeak",
       {{"memory", {{"--memory", {"device", "local"}}, {"--method", {"read"}}}},
        {"transfer", {{"--direction", {"h2d", "d2h"}}, {"--size", {"64MiB"}}}},
        {"dispatch", {{"--method", {"round-trip"}}}}}}};
  return suites;
}

inline std::vector<std::string> suite_names() {
  std::vector<std::string> names;
  for (const auto& [name, parts] : suites()) {
    names.push_back(name);
  }
  return names;
}

}  // namespace linerate::benchmarks
