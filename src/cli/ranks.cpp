#include "cli/ranks.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "cli/exit.hpp"
#include "host/environment.hpp"
#include "report/json.hpp"

namespace linerate::cli {
namespace {

using measure::Json;
using Names = std::vector<std::string>;

// Ranks may number the same GPU differently, and give the same number to different ones.
std::string hardware_name(const device::Info& info) {
  return info.lasting_name().empty() ? info.id() : info.lasting_name();
}

}  // namespace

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
  // A rank that is not heard from most likely sees what this one does, unless each was given its
  // own.
  const bool given_own =
      host::variable("CUDA_VISIBLE_DEVICES") && own.size() < launch_.ranks_on_host;
  std::vector<Names> seen(launch_.ranks_on_host, given_own ? Names{} : own);
  seen[launch_.rank_on_host] = own;
  const auto heard = rendezvous_->exchange(report::dump(message, -1), timeout, interrupts_);
  for (const auto& [rank, text] : heard) {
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
  measure::Share share{
      .rank = launch_.rank,
      .ranks_on_host = launch_.ranks_on_host,
      .silent_ranks = launch_.ranks_on_host - 1 - static_cast<unsigned>(heard.size())};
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
