#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

#include "host/immovable.hpp"

namespace linerate::host {

/// The result of a system call, unless it failed.
template <class Result>
Result checked_system(Result result, const std::string& what) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), what);
  }
  return result;
}

inline void write_all(int descriptor, std::string_view text, const std::string& what) {
  while (!text.empty()) {
    text.remove_prefix(static_cast<std::size_t>(
        checked_system(TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size())), what)));
  }
}

/// Owns a file descriptor.
class Descriptor : Immovable {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  ~Descriptor() { close(descriptor_); }

  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace linerate::host
