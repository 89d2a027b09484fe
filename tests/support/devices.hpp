#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <ostream>
#include <span>
#include <vector>

#include <gmock/gmock.h>

#include "device/device.hpp"
#include "device/info.hpp"
#include "support/calls.hpp"

namespace linerate::device {
// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name
inline void PrintTo(const Info& info, std::ostream* stream) { *stream << info.id(); }
}  // namespace linerate::device

namespace linerate::test {

using Bytes = std::vector<std::byte>;

Bytes random_bytes(std::uint64_t size, std::uint64_t seed);

/// Like `==`, without printing megabytes when it fails.
testing::AssertionResult same(std::span<const std::byte> found,
                              std::span<const std::byte> expected);

/// Every device of every back end. There must be at least one.
const std::vector<device::Info>& all_devices();

/// The base of suites that run on every device present.
class OnEachDevice : public testing::TestWithParam<device::Info> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] static const device::Info& info() { return GetParam(); }
  [[nodiscard]] std::unique_ptr<device::Queue> new_queue() const;

  /// Through the driver alone, so that they can check the library.
  [[nodiscard]] std::unique_ptr<device::Buffer> buffer_with(const Bytes& contents) const;
  [[nodiscard]] Bytes contents_of(DeviceSpan span) const;

  /// Enqueues a kernel that runs for about that long, and gives an event that follows it.
  std::unique_ptr<device::Event> occupy(device::Queue& busy, Seconds time = Seconds(0.2));
  /// For a kernel that has to outlast some milliseconds of work, even on a loaded machine.
  static constexpr Seconds long_enough{2};

  device::Device* device = nullptr;
  std::unique_ptr<device::Queue> queue;

 private:
  std::unique_ptr<device::Buffer> spin_result_;
  Seconds spin_trial_ = Seconds::max();
};

#define RUN_ON_EACH_DEVICE(suite)                                                  \
  INSTANTIATE_TEST_SUITE_P(Devices, suite, testing::ValuesIn(test::all_devices()), \
                           test::device_label)

std::string device_label(const testing::TestParamInfo<device::Info>& parameter);

/// While it lives, `decide` is asked before each vendor call.
class Injection : Immovable {
 public:
  explicit Injection(std::function<device::Fault(const device::Call&)> decide);
  ~Injection();
};

}  // namespace linerate::test
