#include "support/devices.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include <linerate/transfer.hpp>

#include "device/backends.hpp"
#include "measure/pattern.hpp"

namespace linerate::kernels {
extern const device::Kernel spin;
}

namespace linerate::test {
namespace {

std::function<device::Fault(const device::Call&)>& decision() {
  static std::function<device::Fault(const device::Call&)> decide;
  return decide;
}

// Contexts are slow to make, so the tests share one for each device, until the process ends.
device::Device* shared_device(const device::Info& info) {
  static auto& devices = *new std::map<std::string, std::unique_ptr<device::Device>>;
  if (!devices.contains(info.id())) {
    devices[info.id()] = device::open(info);
  }
  return devices[info.id()].get();
}

}  // namespace

Bytes random_bytes(std::uint64_t size, std::uint64_t seed) {
  Bytes bytes(size);
  measure::Pattern(seed).fill(bytes, 0);
  return bytes;
}

testing::AssertionResult same(std::span<const std::byte> found,
                              std::span<const std::byte> expected) {
  if (found.size() != expected.size()) {
    return testing::AssertionFailure() << found.size() << " bytes, not " << expected.size();
  }
  if (found.empty() || std::memcmp(found.data(), expected.data(), found.size()) == 0) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "they differ at " << std::ranges::mismatch(found, expected).in1 - found.begin();
}

const std::vector<device::Info>& all_devices() {
  static const std::vector<device::Info> devices = [] {
    std::vector<device::Info> found = device::discover(Backend::cuda).devices;
    std::ranges::move(device::discover(Backend::opencl).devices, std::back_inserter(found));
    return found;
  }();
  return devices;
}

std::string device_label(const testing::TestParamInfo<device::Info>& parameter) {
  return std::string(device::name_of(parameter.param.backend)) +
         std::to_string(parameter.param.index);
}

void OnEachDevice::SetUp() {
  device = shared_device(info());
  queue = new_queue();
}

void OnEachDevice::TearDown() {
  if (queue) {
    queue->finish();
    release(queue->view());
  }
  queue.reset();
  spin_result_.reset();
}

std::unique_ptr<device::Queue> OnEachDevice::new_queue() const {
  return device->create_queue(device::Timestamps::off);
}

std::unique_ptr<device::Buffer> OnEachDevice::buffer_with(const Bytes& contents) const {
  auto buffer = device->allocate(contents.size());
  queue->write(buffer->span(), contents.data(), nullptr);
  queue->finish();
  return buffer;
}

Bytes OnEachDevice::contents_of(DeviceSpan span) const {
  Bytes contents(span.size);
  queue->read_and_wait(contents.data(), span);
  return contents;
}

std::unique_ptr<device::Event> OnEachDevice::occupy(device::Queue& busy, Seconds time) {
  constexpr std::uint64_t trial_rounds = 5'000'000;
  if (!spin_result_) {
    spin_result_ = device->allocate(1);
    for (int attempt = 0; attempt < 4; ++attempt) {  // The first includes the build.
      const auto start = Clock::now();
      busy.launch(kernels::spin, {}, {spin_result_->span(), trial_rounds});
      busy.finish();
      spin_trial_ = std::min<Seconds>(spin_trial_, Clock::now() - start);
    }
  }
  const auto rounds = static_cast<std::uint64_t>(trial_rounds * (time / spin_trial_));
  busy.launch(kernels::spin, {}, {spin_result_->span(), rounds});
  auto ended = device->create_event(device::Timestamps::off);
  busy.record(*ended);
  return ended;
}

Injection::Injection(std::function<device::Fault(const device::Call&)> decide) {
  decision() = std::move(decide);
  device::fault_injector = [](const device::Call& call) { return decision()(call); };
}

Injection::~Injection() { device::fault_injector = nullptr; }

}  // namespace linerate::test
