#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "cli/interrupts.hpp"
#include "host/descriptor.hpp"
#include "host/units.hpp"

namespace linerate::cli {

/// The child crashed or did not answer. It is of no further use.
class ChildLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class ChildTimedOut : public ChildLost {
 public:
  using ChildLost::ChildLost;
};

/// A forked process that answers each line of text with another. It dies with its owner.
class Child : Immovable {
 public:
  /// `answer` runs in the child, on a thread of its own: the library sizes its team by the main
  /// thread's affinity, so that thread has to stay unbound.
  explicit Child(const std::function<std::string(const std::string&)>& answer);
  ~Child();

  /// Throws `ChildLost` or `Interrupted`.
  std::string ask(const std::string& line, Seconds timeout, const Interrupts& interrupts);

 private:
  /// Gives the wait status, unless the child is stuck in the kernel.
  std::optional<int> stop(Seconds grace);

  pid_t process_ = 0;
  std::unique_ptr<host::Descriptor> socket_;
  bool busy_ = false;
};

}  // namespace linerate::cli
