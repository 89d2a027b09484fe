#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/launch.hpp"
#include "cli/rendezvous.hpp"
#include "measure/result.hpp"

// How the ranks on one host share its devices out.

namespace linerate::cli {

/// `seen` has the names of the hardware that each rank sees. Gives what each is to measure: every
/// piece once, and as evenly as that allows.
std::vector<std::vector<std::string>> share_out(const std::vector<std::vector<std::string>>& seen);

/// The ranks of this job on this host.
class Neighbours {
 public:
  /// `outputs` are the files that this rank will write.
  Neighbours(Launch launch, std::vector<std::string> outputs, const Interrupts& interrupts);

  /// Removes the seats that other ranks measure, and tells of that unless this rank is alone.
  /// Throws `UsageError` if another would write the same file, and `Interrupted`.
  std::optional<measure::Share> take_share(std::vector<device::Info>& seats, Seconds timeout);

 private:
  Launch launch_;
  std::vector<std::string> outputs_;
  const Interrupts& interrupts_;
  std::optional<Rendezvous> rendezvous_;
};

}  // namespace linerate::cli
