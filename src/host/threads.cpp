#include "host/threads.hpp"

#include <pthread.h>

#include <csignal>
#include <utility>

#include <hwy/cache_control.h>

#include "host/allowance.hpp"
#include "host/immovable.hpp"

namespace linerate::host {
namespace {

// A new thread starts with its creator's mask.
class SignalsBlocked : Immovable {
 public:
  SignalsBlocked() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int own_fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
      sigdelset(&signals, own_fault);
    }
    pthread_sigmask(SIG_BLOCK, &signals, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

std::thread start_thread(const char* name, std::function<void()> work) {
  const SignalsBlocked blocked;
  return std::thread([name, work = std::move(work)] {
    pthread_setname_np(pthread_self(), name);
    if (const auto cpus = process_cpus()) {
      pthread_setaffinity_np(pthread_self(), sizeof *cpus, &*cpus);
    }
    work();
  });
}

// The yield matters when the thread being waited for has been put on this same core.
void relax() {
  for (int turn = 0; turn < 8; ++turn) {
    hwy::Pause();
  }
  std::this_thread::yield();
}

}  // namespace linerate::host
