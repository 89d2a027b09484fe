#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "report/format.hpp"

namespace linerate::cli {

/// Where results go: stdout in `--format`, each `--output` file, and that of `--trace`.
class Outputs {
 public:
  /// Checks that every file can be written, and is none of the inputs. A name with `{host}` or
  /// `{rank}` gets its folder made. Throws `UsageError`.
  Outputs(const Arguments& arguments, const std::vector<std::string>& inputs);

  [[nodiscard]] std::vector<std::string> paths() const;

  /// Each replaces its file atomically. One that fails is reported, and the rest are still tried.
  [[nodiscard]] bool save(const report::Report& report) const;
  /// For a run that found no device. Only files that programs collect are replaced, where an old
  /// pass must not stay: metrics, and those named by host or rank.
  void save_collected(const report::Report& report) const;
  [[nodiscard]] bool print(const report::Report& report) const;

 private:
  struct File {
    std::filesystem::path path;
    const report::Format* format;
    bool collected = false;

    [[nodiscard]] bool save(const report::Report& report) const;
  };

  const report::Format* printed_;
  std::vector<File> files_;
};

}  // namespace linerate::cli
