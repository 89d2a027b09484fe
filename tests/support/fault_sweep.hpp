#pragma once

// Makes every vendor call of some work fail in turn. Calls are told apart by the stack that leads
// to them, so a loop of a million counts once, and a call that many functions share counts for
// each.

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "support/devices.hpp"

namespace linerate::test {

struct Trouble {
  const char* name;
  device::Fault fault;
  unsigned turn = 1;   ///< It strikes a call when that is made for this time.
  bool lasts = false;  ///< All later calls fail too, except those that serve a wait.
};

inline constexpr std::array troubles{Trouble{"fails", device::Fault::failed},
                                     Trouble{"lacks memory", device::Fault::out_of_memory},
                                     Trouble{"fails its third time", device::Fault::failed, 3},
                                     Trouble{"loses the device", device::Fault::failed, 1, true}};

class FaultSweep {
 public:
  explicit FaultSweep(const Trouble& trouble) : trouble_(trouble) {}

  /// Runs `work`, and strikes the first call that has not been struck yet. Gives its name, or
  /// nothing if there was none left. What is done only once is thus struck before it ever succeeds.
  std::optional<std::string> attempt(const std::function<void()>& work);

  [[nodiscard]] std::size_t struck() const { return struck_.size(); }

 private:
  Trouble trouble_;
  std::set<std::size_t> struck_;
};

/// After pinning has failed, the library goes without its ring for a second, which would hide the
/// staged calls from a sweep. This lets it try again at once.
void forget_refused_pinning(const device::Queue& queue);

/// Tells whether everything that was made in a context has been freed. That works on OpenCL, whose
/// objects retain their context. On CUDA, run compute-sanitizer with --leak-check full.
class LeakCheck {
 public:
  explicit LeakCheck(const device::Device& device);

  /// The device must have been closed. Drivers free some things late, so it waits a while.
  [[nodiscard]] bool finds_leak(Seconds patience = Seconds(5)) const;

 private:
  std::function<bool()> is_in_use_ = [] { return false; };
};

}  // namespace linerate::test
