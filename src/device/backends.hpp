#pragma once

#include <memory>

#include "device/device.hpp"
#include "device/info.hpp"

namespace linerate::device {

/// Lists a back end's devices without opening them. A missing driver is a `problem`, not an error.
Census discover(Backend backend);

/// Opens a device that `discover` lists.
std::unique_ptr<Device> open(const Info& info);

/// Wraps a caller's queue for the length of one call, on this thread alone. Throws if it is out of
/// order, or out of use.
std::unique_ptr<Queue> borrow(linerate::Queue queue);

/// The entry points of one back end.
struct Driver {
  Census (*discover)();
  std::unique_ptr<Device> (*open)(const Info& info);
  std::unique_ptr<Queue> (*borrow)(void* handle);
};

}  // namespace linerate::device
