#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/rendezvous.hpp"
#include "measure/result.hpp"

// Running as one of the processes that mpirun or srun has started. No MPI library is involved.

namespace linerate::cli {

/// This process's place in its job. Outside of one it is rank 0, and alone.
struct Launch {
  unsigned rank = 0;
  unsigned rank_on_host = 0;
  unsigned ranks_on_host = 1;
  std::string job;  ///< The same for all of its ranks on this host.
};

/// From the variables of Open MPI, MPICH and Slurm.
Launch find_launch();

/// The tasks on the node at `position`, in a list such as Slurm's "2(x3),1".
std::optional<unsigned> tasks_on_node(const std::string& list, unsigned position);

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
