#pragma once

#include <map>
#include <string>

#include "cli/interrupts.hpp"
#include "host/descriptor.hpp"
#include "host/units.hpp"

namespace linerate::cli {

/// Where some processes of one user on one host each tell the others one thing. It uses sockets in
/// Linux's abstract namespace, which leave nothing behind and cannot be reached from outside.
class Rendezvous {
 public:
  /// From now on the others wait for this member, so make it before anything slow.
  Rendezvous(const std::string& meeting, unsigned member, unsigned members);

  /// The messages of the others, by member. It waits `timeout` for one that is there and silent,
  /// and a few seconds for one that is not there. Throws `Interrupted`.
  std::map<unsigned, std::string> exchange(const std::string& message, Seconds timeout,
                                           const Interrupts& interrupts);

 private:
  [[nodiscard]] bool is_there(unsigned member) const;
  /// False if that member is not there, or its queue is full.
  [[nodiscard]] bool send(unsigned member, const std::string& message) const;
  [[nodiscard]] std::map<unsigned, std::string> receive() const;

  std::string prefix_;
  unsigned member_;
  unsigned members_;
  host::Descriptor socket_;
};

}  // namespace linerate::cli
