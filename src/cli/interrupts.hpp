#pragma once

#include <csignal>

#include "host/descriptor.hpp"

namespace linerate::cli {

/// Thrown where the run was waiting when a signal asked it to stop.
struct Interrupted {
  int signal;
};

/// While it lives, SIGINT, SIGTERM and SIGHUP are held back to be read from a descriptor, so they
/// cannot cut a file short. Worker processes inherit the hold, and leave the signals to this
/// process.
class Interrupts : Immovable {
 public:
  Interrupts();
  ~Interrupts();

  /// Readable once a signal has come.
  [[nodiscard]] int descriptor() const { return pending_.get(); }
  /// The signal that has come since the last call, or 0.
  [[nodiscard]] int take() const;

 private:
  sigset_t previous_{};
  host::Descriptor pending_;
};

}  // namespace linerate::cli
