#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/exit.hpp"

namespace linerate::cli {

/// A command line, split up and not yet interpreted.
struct Arguments {
  std::string command;  ///< Empty for the check-up.
  std::map<std::string, std::vector<std::string>> flags;
  std::vector<std::string> files;

  [[nodiscard]] bool has(const std::string& flag) const { return flags.contains(flag); }
  [[nodiscard]] std::vector<std::string> all(const std::string& flag) const;
  /// For a flag with one value: the last one given wins.
  [[nodiscard]] std::string last(const std::string& flag, const std::string& otherwise) const;
  /// For a flag with a comma list: repeats add to it.
  [[nodiscard]] std::string list(const std::string& flag, const std::string& otherwise) const;
};

/// Nothing if the help or the version was asked for, and has been printed. Throws `UsageError`.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

/// Calls `parse`, and names `flag` in any `UsageError` from it.
template <class Parse>
auto for_flag(const std::string& flag, const Parse& parse) {
  try {
    return parse();
  } catch (const UsageError& error) {
    throw UsageError(flag + ": " + error.what());
  }
}

}  // namespace linerate::cli
