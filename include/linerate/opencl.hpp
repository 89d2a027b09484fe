#pragma once

#include <CL/cl.h>
#include <linerate/linerate.hpp>

namespace linerate::opencl {

/// A view of an in-order command queue.
inline Queue queue(cl_command_queue handle) { return {Backend::opencl, handle}; }

/// A view of the whole of a buffer. `subspan` gives a part of it.
DeviceSpan span(cl_mem handle);

// The ways back, for the stages of a `Pipeline`. Neither retains its handle.

inline cl_command_queue command_queue(Queue view) {
  return static_cast<cl_command_queue>(view.handle);
}

/// The buffer that `view` is a part of. A stage's spans start at its first byte.
inline cl_mem buffer(DeviceSpan view) { return static_cast<cl_mem>(view.handle); }

}  // namespace linerate::opencl
