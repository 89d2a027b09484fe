#include "cli/child.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cstring>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "cli/exit.hpp"

namespace linerate::cli {
namespace {

using namespace std::chrono_literals;

// Time is counted in ticks, so that a run that was suspended does not wake to a timeout.
constexpr auto tick = 10ms;
// A driver takes a while to tear down its context, even in a killed process.
constexpr auto time_to_die = 5s;

// Appends what has arrived. False once the other side is gone.
bool receive(int socket, std::string& text) {
  std::array<char, 16 * KiB> block{};
  const ssize_t bytes = TEMP_FAILURE_RETRY(read(socket, block.data(), block.size()));
  text.append(block.data(), bytes > 0 ? static_cast<std::size_t>(bytes) : 0);
  return bytes > 0;
}

void serve(int socket, const std::function<std::string(const std::string&)>& answer) {
  for (std::string line; receive(socket, line);) {
    if (line.ends_with('\n')) {
      host::write_all(socket, answer(std::exchange(line, {})) + '\n',
                      "cannot reach the main process");
    }
  }
}

// Nothing may unwind into the frames above, which belong to the parent.
void serve_on_a_thread(int socket,
                       const std::function<std::string(const std::string&)>& answer) noexcept {
  try {
    std::thread(serve, socket, answer).join();
  } catch (const std::exception& error) {
    tell(fmt::format("the worker process cannot start a thread; check ulimit -u and -v: {}",
                     error.what()));
    _exit(exit_code::failure);
  }
}

std::string describe_end(std::optional<int> status) {
  if (status && WIFSIGNALED(*status)) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the main process has one thread
    return fmt::format("the worker process crashed: {}", strsignal(WTERMSIG(*status)));
  }
  return status ? fmt::format("the worker process ended with status {}", WEXITSTATUS(*status))
                : "the worker process was lost";
}

}  // namespace

Child::Child(const std::function<std::string(const std::string&)>& answer) {
  std::array<int, 2> ends{};
  host::checked_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()),
                       "socketpair");
  socket_ = std::make_unique<host::Descriptor>(ends[0]);
  const host::Descriptor far_end(ends[1]);
  process_ = host::checked_system(fork(), "cannot start the worker process");
  if (process_ == 0) {
    socket_.reset();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDERR_FILENO, STDOUT_FILENO);  // What a driver prints must not end up in the results.
    serve_on_a_thread(far_end.get(), answer);
    _exit(0);
  }
}

Child::~Child() { stop(busy_ ? 0s : time_to_die); }

std::string Child::ask(const std::string& line, Seconds timeout, const Interrupts& interrupts) {
  busy_ = true;
  const std::string request = line + '\n';
  send(socket_->get(), request.data(), request.size(), MSG_NOSIGNAL);  // A failure shows below.
  std::string reply;
  for (Seconds waited{}; !reply.ends_with('\n');) {
    if (waited >= timeout) {
      throw ChildTimedOut(
          fmt::format("no answer within {}; raise --timeout if the device is just slow",
                      format_duration(timeout)));
    }
    std::array<pollfd, 2> sources{
        {{socket_->get(), POLLIN, 0}, {interrupts.descriptor(), POLLIN, 0}}};
    if (poll(sources.data(), sources.size(), tick.count()) <= 0) {
      waited += tick;
    } else if (sources[1].revents != 0) {
      throw Interrupted{interrupts.take()};
    } else if (!receive(socket_->get(), reply)) {
      throw ChildLost(describe_end(stop(time_to_die)));
    }
  }
  busy_ = false;
  return reply;
}

std::optional<int> Child::stop(Seconds grace) {
  socket_.reset();  // An idle child sees this and ends.
  const auto start = Clock::now();
  while (process_ > 0 && Clock::now() - start < grace + time_to_die) {
    if (int status = 0; waitpid(process_, &status, WNOHANG) != 0) {
      process_ = 0;
      return status;
    }
    if (Clock::now() - start >= grace) {
      kill(process_, SIGKILL);
    }
    std::this_thread::sleep_for(1ms);
  }
  process_ = 0;
  return std::nullopt;
}

}  // namespace linerate::cli
