#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "measure/bench.hpp"
#include "measure/stream/repeated_file.hpp"
#include "measure/stream/shape.hpp"

namespace linerate::measure {

/// The host's side of a stream. Runs take turns on windows that together defeat the cache. A window
/// holds the pattern, with each byte XORed with its generation, which each rewriting pass changes.
class StreamSource {
 public:
  struct Window {
    std::span<std::byte> data;
    std::uint64_t position;  ///< Within the pattern, which starts again after `period`.
    std::uint8_t generation;
    std::uint64_t rewrites;

    /// The last differs from the first even after 256 passes, or nothing need have come back.
    [[nodiscard]] std::uint8_t generation_after(std::uint64_t passes) const {
      const std::uint64_t done = std::min(passes, rewrites);
      return static_cast<std::uint8_t>(generation + done +
                                       (done > 0 && done == rewrites && done % 256 == 0 ? 1 : 0));
    }
  };

  /// Fills it. Throws `OutOfMemory` unless it fits `room` bytes.
  StreamSource(Bench& bench, const StreamShape& shape, std::uint64_t room);

  [[nodiscard]] const Pattern& pattern() const { return pattern_; }
  [[nodiscard]] std::uint64_t period() const { return period_; }
  [[nodiscard]] bool repeats() const { return file_.has_value(); }

  /// For a run that will rewrite it that many times.
  Window next(std::uint64_t rewrites);
  /// Starts again, with other data in the first window than any device has seen there.
  void renew();
  /// Checks the windows used since then. Throws `WrongData`.
  void verify() const;

 private:
  [[nodiscard]] Contents contents() const;
  void fill_first(std::uint64_t bytes);

  Pattern pattern_;
  std::optional<HostArena> arena_;
  std::optional<RepeatedFile> file_;
  std::span<std::byte> memory_;
  std::uint64_t period_ = 0;
  Rotation rotation_;
  std::vector<std::uint8_t> generations_;
};

}  // namespace linerate::measure
