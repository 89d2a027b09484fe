#pragma once

#include <stdexcept>
#include <string>

namespace linerate {

/// The base of every error that linerate throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument is wrong. Nothing was copied.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The call cannot be made now: the stream is being captured, the process is a forked child, or the
/// pipeline is running.
class InvalidState : public Error {
 public:
  using Error::Error;
};

/// The device, or this build, lacks what the call needs.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// Host, pinned or device memory was refused. The message gives the bytes asked for.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// `Pipeline::cancel` ended the run.
class Cancelled : public Error {
 public:
  using Error::Error;
};

/// A CUDA or OpenCL call failed. The message names the call.
class DeviceError : public Error {
 public:
  DeviceError(const std::string& message, int code) : Error(message), code_(code) {}

  /// The `cudaError_t` or OpenCL status.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

}  // namespace linerate
