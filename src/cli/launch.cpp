#include "cli/launch.hpp"

#include <vector>

#include "cli/words.hpp"
#include "host/environment.hpp"

namespace linerate::cli {
namespace {

// Far above any real host, and so a bound on what a stray variable can cost.
constexpr unsigned most_ranks_on_host = 4096;

std::string text_in(const char* variable) { return host::variable(variable).value_or(""); }

std::optional<unsigned> number_in(const char* variable) { return parse_index(text_in(variable)); }

}  // namespace

std::optional<unsigned> tasks_on_node(const std::string& list, unsigned position) {
  for (const std::string& item : split(list, ",")) {
    const std::vector<std::string> parts = split(item, "(x");
    const unsigned nodes =
        parts.size() > 1 ? parse_index(split(parts[1], ")").front()).value_or(0) : 1;
    if (position < nodes) {
      return parse_index(parts.front());
    }
    position -= nodes;
  }
  return std::nullopt;
}

Launch find_launch() {
  struct Source {
    const char* rank;
    const char* rank_on_host;
    std::optional<unsigned> ranks_on_host;
    std::string job;
  };
  // MPICH does not name its jobs. Slurm is last: within its jobs, the ranks of mpirun inherit the
  // variables of their daemon. A batch script has all of them too, except the step's.
  for (const Source& source :
       {Source{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
               number_in("OMPI_COMM_WORLD_LOCAL_SIZE"), text_in("PMIX_NAMESPACE")},
        Source{"PMI_RANK", "MPI_LOCALRANKID", number_in("MPI_LOCALNRANKS"), text_in("PMI_SIZE")},
        Source{"SLURM_PROCID", "SLURM_LOCALID",
               tasks_on_node(text_in("SLURM_STEP_TASKS_PER_NODE"),
                             number_in("SLURM_NODEID").value_or(0)),
               text_in("SLURM_JOB_ID") + "." + text_in("SLURM_STEP_ID")}}) {
    const auto rank = number_in(source.rank);
    if (const auto on_host = number_in(source.rank_on_host);
        rank && on_host && on_host < source.ranks_on_host &&
        source.ranks_on_host <= most_ranks_on_host) {
      return {*rank, *on_host, source.ranks_on_host.value_or(1), source.job};
    }
  }
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const auto rank = number_in(variable)) {
      return {.rank = *rank};
    }
  }
  return {};
}

}  // namespace linerate::cli
