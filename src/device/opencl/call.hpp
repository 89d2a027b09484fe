#pragma once

#include <string_view>
#include <utility>

// The bindings get a namespace of their own. A caller's copy may be configured to throw, and the
// linker would be free to use its functions in place of these.
#define cl linerate_cl
#include <CL/opencl.hpp>
#undef cl

#include "device/call.hpp"

namespace linerate::device::opencl {

namespace cl = linerate_cl;

struct Api {
  using Status = cl_int;
  static constexpr Status success = CL_SUCCESS;
  static constexpr Status failure = CL_OUT_OF_RESOURCES;
  static constexpr Status out_of_memory = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  [[noreturn]] static void fail(const Call& call, Status status);
};

template <class Function>
void call(const Call& what, Function&& function) {
  checked<Api>(what, std::forward<Function>(function));
}

/// Makes a call that returns an object and takes a pointer to its status.
template <class Function>
auto create(const Call& what, Function&& function) {
  decltype(function(nullptr)) object{};
  call(what, [&] {
    cl_int status = CL_SUCCESS;
    object = std::forward<Function>(function)(&status);
    return status;
  });
  return object;
}

template <class Value, class Object>
Value query(const Object& object, cl_uint name) {
  Value value{};
  call({"clGet*Info"}, [&] { return object.getInfo(name, &value); });
  return value;
}

/// The same for a bare handle, through its `clGet*Info`. The bindings would retain and release each
/// handle that they are given or find, which costs more than the question.
template <class Value, class GetInfo, class Handle>
Value ask(GetInfo* get_info, Handle handle, cl_uint name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles
  constexpr std::size_t size = sizeof(Value);
  call({"clGet*Info"},
       [&] { return get_info(handle, name, size, static_cast<void*>(&value), nullptr); });
  return value;
}

bool has_extension(const cl::Device& device, std::string_view name);

}  // namespace linerate::device::opencl
