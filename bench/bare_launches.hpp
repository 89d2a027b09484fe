#pragma once

#include <cstdint>
#include <functional>

#include <linerate/views.hpp>

// Launches of a child that counts itself, as a user would write them, with nothing of linerate's in
// the loop. A function enqueues `count` of them and waits.

namespace linerate::bench {

using BareLoop = std::function<void()>;

BareLoop bare_cuda(Queue queue, DeviceSpan counter, std::uint64_t count, bool as_graph);
BareLoop bare_opencl(Queue queue, DeviceSpan counter, std::uint64_t count);

}  // namespace linerate::bench
