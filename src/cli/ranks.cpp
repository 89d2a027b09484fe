#include "cli/ranks.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "cli/exit.hpp"
#include "cli/words.hpp"
#include "host/environment.hpp"
#include "report/json.hpp"

namespace linerate::cli {
namespace {

using measure::Json;
using Names = std::vector<std::string>;

// Far above any real host, and so a bound on what a stray variable can cost.
constexpr unsigned most_ranks_on_host = 4096;

std::string text_in(const char* variable) { return host::variable(variable).value_or(""); }

std::optional<unsigned> number_in(const char* variable) { return parse_index(text_in(variable)); }

// Ranks may number the same GPU differently, and give the same number to different ones.
std::string hardware_name(const device::Info& info) {
  if (info.kind == device::Kind::cpu || (info.uuid.empty() && info.pci_address.empty())) {
    return info.id();
  }
  return info.uuid.empty() ? info.pci_address : info.uuid;
}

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
  // Slurm is last: within its jobs, the ranks of mpirun inherit the variables of their daemon. A
  // batch script has all of them too, except the step's.
  for (const Source& source :
       {Source{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
               number_in("OMPI_COMM_WORLD_LOCAL_SIZE"), text_in("PMIX_NAMESPACE")},
        Source{"PMI_RANK", "MPI_LOCALRANKID", number_in("MPI_LOCALNRANKS"),
               std::to_string(getppid())},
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

std::vector<Names> share_out(const std::vector<Names>& seen) {
  std::vector<Names> shares(seen.size());
  std::set<std::string> given;
  for (std::size_t first = 0; first < seen.size(); ++first) {
    for (const std::string& name : seen[first]) {
      if (!given.insert(name).second) {
        continue;
      }
      std::size_t taker = first;
      for (std::size_t rank = first + 1; rank < seen.size(); ++rank) {
        if (shares[rank].size() < shares[taker].size() &&
            std::ranges::count(seen[rank], name) > 0) {
          taker = rank;
        }
      }
      shares[taker].push_back(name);
    }
  }
  return shares;
}

Neighbours::Neighbours(Launch launch, Names outputs, const Interrupts& interrupts)
    : launch_(std::move(launch)), outputs_(std::move(outputs)), interrupts_(interrupts) {
  if (launch_.ranks_on_host > 1) {
    rendezvous_.emplace(launch_.job, launch_.rank_on_host, launch_.ranks_on_host);
  }
}

std::optional<measure::Share> Neighbours::take_share(std::vector<device::Info>& seats,
                                                     Seconds timeout) {
  if (!rendezvous_) {
    return std::nullopt;
  }
  Names own(seats.size());
  std::ranges::transform(seats, own.begin(), hardware_name);
  const Json message{{"hardware", own}, {"outputs", outputs_}};
  // A rank that is not heard from most likely sees what this one does.
  std::vector<Names> seen(launch_.ranks_on_host, own);
  for (const auto& [rank, text] :
       rendezvous_->exchange(report::dump(message, -1), timeout, interrupts_)) {
    const Json theirs = Json::parse(text);
    theirs.at("hardware").get_to(seen[rank]);
    for (const Json& file : theirs.at("outputs")) {
      if (std::ranges::count(outputs_, file.get<std::string>()) > 0) {
        throw UsageError(fmt::format("several ranks would write '{}'; put {{rank}} in its name",
                                     file.get<std::string>()));
      }
    }
  }
  const Names mine = share_out(seen)[launch_.rank_on_host];
  measure::Share share{.rank = launch_.rank, .ranks_on_host = launch_.ranks_on_host};
  for (device::Info& info : std::exchange(seats, {})) {
    if (std::ranges::count(mine, hardware_name(info)) > 0) {
      seats.push_back(std::move(info));
    } else {
      share.left_to_others.push_back(info.id());
    }
  }
  return share;
}

}  // namespace linerate::cli
