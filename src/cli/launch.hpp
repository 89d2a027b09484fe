#pragma once

#include <optional>
#include <string>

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

}  // namespace linerate::cli
