// The command-line tool, with a fault in every vendor call that matches
//
//   LINERATE_FAULT="ACTION CALL [BYTES]"
//
// ACTION is flip (one bit of an upload), drop, tire (drop all but the first 20), spoil (drop in
// the first worker that makes such a call), fail, refuse (memory), cramp (refuse more than BYTES),
// stall (for a second, once, at the third call), hang, crash, chatter (on stdout), or SIGINT,
// SIGTERM or SIGHUP (to the main process). CALL is pin, or a name or role from calls.hpp.

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <thread>

#include "calls.hpp"
#include "cli/program.hpp"

namespace {

using linerate::device::Call;
using linerate::device::Fault;

struct Order {
  std::string action;
  std::string call;
  std::uint64_t bytes = 0;

  [[nodiscard]] bool matches(const Call& made) const {
    const bool named = linerate::test::role_of(made) == call || made.name == call ||
                       (call == "pin" && linerate::test::pins(made));
    return named && (action == "cramp" ? made.bytes > bytes : bytes == 0 || made.bytes == bytes);
  }
};

Order read_order() {
  Order order;
  const char* text = std::getenv("LINERATE_FAULT");  // NOLINT(concurrency-mt-unsafe): never set
  std::istringstream(text != nullptr ? text : "") >> order.action >> order.call >> order.bytes;
  return order;
}

// Sources are refilled after the warm-up, so the bit is flipped again whenever it has been mended.
void flip_one_bit(const Call& call) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): corrupting it is the point
  auto* source = static_cast<std::byte*>(const_cast<void*>(call.source));
  static std::byte& victim = source[call.bytes / 2];
  static std::optional<std::byte> flipped;
  if (victim != flipped) {
    flipped = victim ^= std::byte{1};
  }
}

// The workers are forked after it is made, and so share it.
pid_t& spoiled_worker() {
  static auto* worker = static_cast<pid_t*>(
      mmap(nullptr, sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  return *worker;
}

Fault inject(const Call& call) {
  static const Order order = read_order();
  if (!order.matches(call)) {
    return Fault::none;
  }
  if (order.action == "flip" && call.source != nullptr) {
    flip_one_bit(call);
  } else if (order.action == "crash") {
    std::abort();
  } else if (order.action == "chatter") {
    std::cout << "a driver's remark\n" << std::flush;
  } else if (order.action.starts_with("SIG")) {
    const std::map<std::string, int> signals{
        {"SIGINT", SIGINT}, {"SIGTERM", SIGTERM}, {"SIGHUP", SIGHUP}};
    kill(getppid(), signals.at(order.action));
  }
  while (order.action == "hang" || order.action.starts_with("SIG")) {
    pause();
  }
  static int matches = 0;
  if (order.action == "stall" && ++matches == 3) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  if (spoiled_worker() == 0) {
    spoiled_worker() = getpid();
  }
  if (order.action == "drop" || (order.action == "tire" && ++matches > 20) ||
      (order.action == "spoil" && spoiled_worker() == getpid())) {
    return Fault::dropped;
  }
  if (order.action == "refuse" || order.action == "cramp") {
    return Fault::out_of_memory;
  }
  return order.action == "fail" ? Fault::failed : Fault::none;
}

}  // namespace

int main(int argc, char** argv) {
  spoiled_worker() = 0;
  linerate::device::fault_injector = inject;
  return linerate::cli::run_program(argc, argv);
}
