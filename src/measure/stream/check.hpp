#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "measure/bench.hpp"
#include "measure/stream/shape.hpp"
#include "measure/stream/source.hpp"

namespace linerate::measure {

/// The kernel that a stream runs on each chunk, and what it has found.
class StreamCheck {
 public:
  /// The largest `--global-size`. Each thread has eight bytes of the tally.
  static constexpr std::uint64_t most_threads = 1U << 24U;

  /// Kernels run on up to `lanes` queues at once. Throws `Unsupported` for groups that are too
  /// large.
  StreamCheck(Bench& bench, const StreamShape& shape, const StreamSource& source,
              std::size_t lanes);

  /// Says that each byte of `window` is about to be checked that many times.
  void expect(const StreamSource::Window& window, std::uint64_t passes);
  /// `chunk` holds `window` from `offset` on, as the passes before `pass` have left it.
  void enqueue(device::Queue& queue, std::size_t lane, DeviceSpan chunk,
               const StreamSource::Window& window, std::uint64_t offset, std::uint64_t pass) const;
  /// Throws `WrongData` if any kernel has seen a wrong byte, or any chunk has not had its kernel.
  void verify() const;

 private:
  Bench& bench_;
  const StreamSource& source_;
  device::Launch launch_;
  std::vector<std::unique_ptr<device::Buffer>> tallies_;
  std::uint64_t expected_tokens_ = 0;
};

}  // namespace linerate::measure
