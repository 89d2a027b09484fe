#include "device/backends.hpp"

#include <linerate/error.hpp>

#include "device/link.hpp"

namespace linerate::device {

extern const Driver cuda_driver;
extern const Driver opencl_driver;

namespace {

const Driver& driver_of(Backend backend) {
  if (backend == Backend::cuda) {
#ifdef LINERATE_WITH_CUDA
    return cuda_driver;
#else
    throw Unsupported("this build has no CUDA; put nvcc 12 or later on the PATH and build again");
#endif
  }
#ifdef LINERATE_WITH_OPENCL
  return opencl_driver;
#else
  throw Unsupported("this build has no OpenCL; build again with -DLINERATE_OPENCL=ON");
#endif
}

}  // namespace

Census discover(Backend backend) {
  try {
    Census census = driver_of(backend).discover();
    for (Info& info : census.devices) {
      info.numa_node = numa_node_of(info.pci_address);
    }
    return census;
  } catch (const Unsupported& error) {
    return {.problem = error.what()};
  } catch (const Error& error) {
    return {.problem = error.what(), .broken = true};
  }
}

std::unique_ptr<Device> open(const Info& info) { return driver_of(info.backend).open(info); }

std::unique_ptr<Queue> borrow(linerate::Queue queue) {
  return driver_of(queue.backend).borrow(queue.handle);
}

}  // namespace linerate::device
