#pragma once

#include <memory>
#include <utility>

#include "device/device.hpp"
#include "device/info.hpp"
#include "device/opencl/call.hpp"

namespace linerate::device::opencl {

/// What a device and all of its queues share.
struct Context {
  cl::Context context;
  cl::Device device;

  [[nodiscard]] cl::CommandQueue create_queue(Timestamps timestamps) const;
};

class OpenClDevice final : public Device {
 public:
  explicit OpenClDevice(Context context) : context_(std::move(context)) {}

  [[nodiscard]] const Context& context() const { return context_; }
  /// Drops the handles without releasing them.
  void disown() {
    context_.context() = nullptr;
    context_.device() = nullptr;
  }

  [[nodiscard]] std::uint64_t context_id() const override;
  [[nodiscard]] std::string pci_address() const override;
  [[nodiscard]] Traits traits() const override;
  [[nodiscard]] std::optional<std::uint64_t> free_memory() const override { return std::nullopt; }
  [[nodiscard]] std::uint64_t pinned_prefix(std::span<const std::byte> memory) const override;
  [[nodiscard]] std::optional<Allocation> allocation_at(const void* /*address*/) const override {
    return std::nullopt;
  }
  [[nodiscard]] bool buffers_writes() const override { return false; }
  [[nodiscard]] bool maps_in_place() const override;
  [[nodiscard]] bool shares(std::span<const std::byte> memory) const override;
  [[nodiscard]] Address locate_for_kernel(DeviceSpan span, Access access) const override;
  void release_caches() const override;
  [[nodiscard]] Connection connect_to(const Device& peer) const override;
  [[nodiscard]] std::unique_ptr<Gate> create_gate() const override;
  [[nodiscard]] std::unique_ptr<Queue> create_queue(Timestamps timestamps) const override;
  [[nodiscard]] std::unique_ptr<DeviceQueue> create_device_queue(
      std::uint64_t bytes) const override;
  [[nodiscard]] std::unique_ptr<Event> create_event(Timestamps timestamps) const override;
  [[nodiscard]] std::unique_ptr<Buffer> allocate(std::uint64_t bytes) const override;
  [[nodiscard]] std::unique_ptr<Buffer> wrap(std::span<std::byte> memory,
                                             Access access) const override;
  [[nodiscard]] std::unique_ptr<HostMemory> allocate_host(HostKind kind,
                                                          std::uint64_t bytes) const override;

 private:
  Context context_;
};

Kind kind_of(const cl::Device& device);
bool shares_host_memory(const cl::Device& device);
std::string pci_address_of(const cl::Device& device);
/// 900 for compute capability 9.0, as CUDA's compiler counts. Zero for other vendors.
unsigned nvidia_arch_of(const cl::Device& device);

/// What a device answers about kernels that launch kernels.
struct DeviceEnqueue {
  std::uint64_t largest_queue = 0;  ///< Zero if they cannot.
  const char* language = "CL1.2";   ///< For `-cl-std`.
};
DeviceEnqueue device_enqueue_of(const cl::Device& device);

/// The device that `discover` has described.
cl::Device find_device(const Info& info);

std::unique_ptr<Batch> create_batch(const cl::Device& device, const cl::CommandQueue& queue,
                                    const Sides& sides, std::span<const Block> blocks);

std::unique_ptr<Batch> create_launches(const Context& context, const cl::CommandQueue& queue,
                                       const Launches& launches);

void hold_at(const cl::CommandQueue& queue, Gate& gate);

Census discover();
std::unique_ptr<Queue> borrow(void* handle);

}  // namespace linerate::device::opencl
