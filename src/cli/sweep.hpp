#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "cli/quantities.hpp"

namespace linerate::cli {

/// A comma list of sizes, doubling ranges `FROM..TO` and stepping ranges `FROM:TO[:STEP]`.
/// It is counted without being expanded, so that a vast one can be refused at once.
class SizeSweep {
 public:
  using Parse = std::uint64_t (*)(std::string_view);

  /// `parse` reads each number. Throws `UsageError`.
  explicit SizeSweep(std::string_view text, Parse parse = parse_size);

  /// With repeats. A long double, since lists and products of ranges can pass 2^64.
  [[nodiscard]] long double points() const;
  /// In the order written, without repeats.
  [[nodiscard]] std::vector<std::uint64_t> sizes() const;

 private:
  struct Range {
    std::uint64_t first;
    std::uint64_t count;
    std::uint64_t step;
  };

  void add(std::string_view item, Parse parse);

  std::vector<Range> ranges_;
};

}  // namespace linerate::cli
