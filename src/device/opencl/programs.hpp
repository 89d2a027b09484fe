#pragma once

#include <initializer_list>

#include "device/kernel.hpp"
#include "device/opencl/opencl.hpp"

// Kernels are built on first use, and kept for their context and device.

namespace linerate::device::opencl {

void launch(const Context& context, const cl::CommandQueue& queue, const Kernel& kernel,
            Launch shape, std::initializer_list<Argument> arguments);

/// Drops the kernels of all devices in `context`, which retain it.
void forget_kernels(const cl::Context& context);

}  // namespace linerate::device::opencl
