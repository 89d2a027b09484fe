#include "cli/rendezvous.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <set>
#include <string_view>
#include <thread>
#include <vector>

#include <fmt/core.h>

#include "cli/words.hpp"

namespace linerate::cli {
namespace {

using namespace std::chrono_literals;

// A launcher starts the processes of one host within a fraction of this.
constexpr auto time_to_appear = 3s;

struct Address {
  Address(const std::string& prefix, unsigned member) {
    // A name that starts with a zero is abstract.
    (prefix + std::to_string(member)).copy(&named.sun_path[1], sizeof named.sun_path - 2);
  }
  Address() = default;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&named); }

  sockaddr_un named{.sun_family = AF_UNIX};
  socklen_t size = sizeof named;
};

// Any user can take an abstract name. With SO_PASSCRED, the kernel's word comes with each message.
bool is_from_this_user(msghdr& header) {
  const cmsghdr* credentials = CMSG_FIRSTHDR(&header);
  if (credentials == nullptr) {
    return false;
  }
  ucred sender{};
  std::memcpy(&sender, CMSG_DATA(credentials), sizeof sender);
  return sender.uid == getuid();
}

int open_socket() {
  return host::checked_system(socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                              "socket");
}

}  // namespace

Rendezvous::Rendezvous(const std::string& meeting, unsigned member, unsigned members)
    : prefix_(fmt::format("linerate/{}/{:x}/", getuid(), std::hash<std::string>{}(meeting))),
      member_(member),
      members_(members),
      socket_(open_socket()) {
  const int on = 1;
  host::checked_system(setsockopt(socket_.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on),
                       "setsockopt");
  Address own(prefix_, member);
  host::checked_system(bind(socket_.get(), own.get(), own.size),
                       fmt::format("cannot meet the other ranks on this host as rank {}", member));
}

bool Rendezvous::send(unsigned member, const std::string& message) const {
  Address theirs(prefix_, member);
  return sendto(socket_.get(), message.data(), message.size(), 0, theirs.get(), theirs.size) >= 0;
}

bool Rendezvous::is_there(unsigned member) const {
  Address theirs(prefix_, member);
  const host::Descriptor probe(open_socket());
  return connect(probe.get(), theirs.get(), theirs.size) == 0;
}

std::map<unsigned, std::string> Rendezvous::receive() const {
  std::map<unsigned, std::string> heard;
  std::string text(64 * KiB, '\0');
  for (Address from;; from = {}) {
    iovec room{text.data(), text.size()};
    alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(sizeof(ucred))> control{};
    msghdr header{.msg_name = from.get(),
                  .msg_namelen = from.size,
                  .msg_iov = &room,
                  .msg_iovlen = 1,
                  .msg_control = control.data(),
                  .msg_controllen = control.size()};
    const ssize_t bytes = recvmsg(socket_.get(), &header, 0);
    if (bytes < 0) {
      return heard;
    }
    const std::string_view name(&from.named.sun_path[1],
                                strnlen(&from.named.sun_path[1], sizeof from.named.sun_path - 1));
    const auto member =
        name.starts_with(prefix_) ? parse_index(name.substr(prefix_.size())) : std::nullopt;
    if (member && *member < members_ && is_from_this_user(header)) {
      heard.emplace(*member, text.substr(0, static_cast<std::size_t>(bytes)));
    }
  }
}

std::map<unsigned, std::string> Rendezvous::exchange(const std::string& message, Seconds timeout,
                                                     const Interrupts& interrupts) {
  std::map<unsigned, std::string> heard;
  std::set<unsigned> told;
  std::vector<unsigned> others(members_);
  std::iota(others.begin(), others.end(), 0U);
  std::erase(others, member_);
  const auto start = Clock::now();
  for (bool waiting = true; waiting; std::this_thread::sleep_for(5ms)) {
    if (const int signal = interrupts.take()) {
      throw Interrupted{signal};
    }
    // It is told again, in case the first word went to an earlier run that still had its address.
    for (auto& [other, text] : receive()) {
      if (heard.emplace(other, std::move(text)).second) {
        told.erase(other);
      }
    }
    const Seconds waited = Clock::now() - start;
    const auto is_awaited = [&](unsigned other) {
      if (told.contains(other) && heard.contains(other)) {
        return false;
      }
      return is_there(other) ? waited < timeout : waited < time_to_appear && !heard.contains(other);
    };
    for (const unsigned other : others) {
      if (!told.contains(other) && send(other, message)) {
        told.insert(other);
      }
    }
    waiting = std::ranges::any_of(others, is_awaited);
  }
  heard.merge(receive());  // One that has just spoken and left.
  return heard;
}

}  // namespace linerate::cli
