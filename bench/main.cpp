// Times the library beside the vendor's plain calls, its peers and the hardware's ceilings. The
// table of docs/figures.md goes to stdout, and the times of each input to stderr.

#include <iostream>

#include <CLI/CLI.hpp>

#include "cli/quantities.hpp"
#include "contest.hpp"
#include "device/backends.hpp"

namespace {

using namespace linerate;
using namespace linerate::bench;

struct Contest {
  std::string name;
  void (*run)(const Round&);
};

// The library's cost comes first, since it is that of a first call.
std::vector<Contest> contests() {
  return {{"cost", time_first_use},
          {"transfers", time_transfers},
          {"host-buffers", time_host_buffers},
          {"blocks-equal", time_blocks},
          {"blocks-mixed", time_blocks},
          {"blocks-once", time_blocks},
          {"blocks-link", time_blocks},
          {"blocks-few", time_blocks},
          {"transpose-large", time_transposes},
          {"transpose-batched", time_transposes},
          {"transpose-pitched", time_transposes},
          {"transpose-small", time_transposes},
          {"transpose-tiny", time_transposes},
          {"pipeline-short", time_short_pipelines},
          {"pipeline-long", time_long_pipelines},
          {"dispatch", time_launches}};
}

void run(const Contest& contest, const Round& round) try {
  round.bench.free_arenas();
  contest.run(round);
} catch (const OutOfMemory& error) {
  round.scores.remark(
      fmt::format("`{}` was cut short; lower --size: {}.", contest.name, error.what()));
}

device::Info find_device(const std::string& id) {
  for (const device::Info& info :
       device::discover(id.starts_with("cuda") ? Backend::cuda : Backend::opencl).devices) {
    if (info.id() == id) {
      return info;
    }
  }
  throw InvalidArgument("there is no device " + id);
}

}  // namespace

int main(int argc, char** argv) try {
  std::string id;
  std::vector<std::string> chosen;
  std::uint64_t seed = 1;
  std::string bytes;
  std::string names;
  for (const Contest& contest : contests()) {
    names += " " + contest.name;
  }
  const auto is_chosen_by = [](const Contest& contest, const std::string& word) {
    return (contest.name + "-").starts_with(word + "-");
  };

  CLI::App app("Times linerate's library beside its peers, and prints a table.");
  app.add_option("device", id, "Such as cuda:0 or opencl:1")->required();
  app.add_option("contests", chosen, "Names, or their first words (default all):" + names)
      ->check([&](const std::string& word) {
        const auto matches = [&](const Contest& contest) { return is_chosen_by(contest, word); };
        return std::ranges::any_of(contests(), matches) ? "" : word + " is none of" + names;
      });
  app.add_option("--seed", seed, "Draws other sizes and shapes");
  app.add_option("--size", bytes, "The size of large inputs, in place of each contest's own");
  CLI11_PARSE(app, argc, argv);

  const device::Info info = find_device(id);
  const measure::Topology topology;
  measure::Bench bench(info, topology, {.max_time = Seconds(0.02)});
  Scoreboard scores;
  for (const Contest& contest : contests()) {
    if (chosen.empty() || std::ranges::any_of(chosen, std::bind_front(is_chosen_by, contest))) {
      run(contest, {bench, scores, contest.name.substr(contest.name.find('-') + 1), seed,
                    bytes.empty() ? std::nullopt : std::optional(cli::parse_size(bytes))});
    }
  }
  fmt::print("{}, {}, seed {}:\n\n{}", id, info.name, seed, scores.render());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
