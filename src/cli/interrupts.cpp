#include "cli/interrupts.hpp"

#include <sys/signalfd.h>

namespace linerate::cli {
namespace {

int hold_signals(sigset_t& previous) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // A held signal arrives even if it is ignored, which would defeat nohup.
  if (struct sigaction hang_up{};
      sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) {
    sigaddset(&signals, SIGHUP);
  }
  pthread_sigmask(SIG_BLOCK, &signals, &previous);
  return host::checked_system(signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC), "signalfd");
}

}  // namespace

Interrupts::Interrupts() : pending_(hold_signals(previous_)) {}

Interrupts::~Interrupts() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

int Interrupts::take() const {
  int signal = 0;
  for (signalfd_siginfo info{}; read(descriptor(), &info, sizeof info) > 0;) {
    signal = static_cast<int>(info.ssi_signo);
  }
  return signal;
}

}  // namespace linerate::cli
