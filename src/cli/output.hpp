#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "cli/arguments.hpp"
#include "report/format.hpp"

namespace linerate::cli {

/// Where results go: stdout in `--format`, each `--output` file, and that of `--trace`.
class Outputs {
 public:
  /// Checks that every file can be written, and is none of the inputs. Throws `UsageError`.
  explicit Outputs(const Arguments& arguments);

  /// Each replaces its file atomically. One that fails is reported, and the rest are still tried.
  [[nodiscard]] bool save(std::span<const measure::Results> runs) const;
  [[nodiscard]] bool print(std::span<const measure::Results> runs) const;

 private:
  struct File {
    std::filesystem::path path;
    const report::Format* format;
  };

  const report::Format* printed_;
  std::vector<File> files_;
};

}  // namespace linerate::cli
