#include "cli/saved.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>

#include <fmt/format.h>
#include <linerate/error.hpp>

#include "cli/judging.hpp"
#include "cli/output.hpp"
#include "cli/quantities.hpp"
#include "cli/words.hpp"
#include "host/allowance.hpp"
#include "report/compare/fleet.hpp"
#include "report/load.hpp"

namespace linerate::cli {
namespace {

namespace fs = std::filesystem;
using measure::Results;
using Files = std::vector<std::string>;

// Each holds a whole file while it parses, and a few keep up with the census.
constexpr unsigned most_readers = 6;

bool is_folder(const std::string& name) {
  std::error_code missing;
  return fs::is_directory(name, missing);
}

Files results_in(const std::string& folder) {
  Files files;
  std::error_code trouble;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, trouble)) {
    const std::string name = normalise(entry.path().filename().string());
    if (name.ends_with(".json") && !name.starts_with('.')) {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) {
    throw UsageError(fmt::format("cannot read '{}': {}", folder,
                                 trouble ? trouble.message() : "the folder has no .json file"));
  }
  std::ranges::sort(files);
  return files;
}

Files input_files(const Arguments& arguments) {
  Files files;
  for (const std::string& name : arguments.files) {
    std::ranges::move(is_folder(name) ? results_in(name) : Files{name}, std::back_inserter(files));
  }
  return files;
}

int show(const report::Report& report, const Outputs& outputs, bool passes) {
  const bool saved = outputs.save(report);
  return outputs.print(report) && saved && passes ? exit_code::success : exit_code::failure;
}

int compare_fleet(const Files& files, const Arguments& arguments, const Outputs& outputs) {
  const Judging judging(arguments);
  std::optional<std::size_t> expected_hosts;
  if (arguments.has("--expect-hosts")) {
    expected_hosts = for_flag("--expect-hosts",
                              [&] { return parse_count(arguments.last("--expect-hosts", "")); });
  }
  report::FleetCensus census(judging.least_refused);
  const std::size_t readers = std::min(host::usable_cpus(), most_readers);
  std::deque<std::future<Results>> ahead;
  for (std::size_t next = 0; next < files.size(); ++next, ahead.pop_front()) {
    while (ahead.size() <= readers && next + ahead.size() < files.size()) {
      ahead.push_back(std::async(std::launch::async, report::load, files[next + ahead.size()]));
    }
    try {
      Results results = ahead.front().get();
      judging.apply_to(results);
      census.add(files[next], results);
    } catch (const InvalidArgument& error) {
      census.add_unreadable(error.what());
    }
  }
  report::Fleet fleet = report::judge_fleet(census, judging.threshold);
  fleet.expected_hosts = expected_hosts;
  return show({.fleet = &fleet}, outputs, fleet.passes());
}

int compare_across(const std::string& file, const Arguments& arguments, const Outputs& outputs) {
  const Judging judging(arguments);
  const Results run = load_input(file);
  const std::string list = arguments.list("--across", "");
  const Files ids = for_flag("--across", [&] {
    Files known(run.devices.size());
    std::ranges::transform(run.devices, known.begin(), &device::Info::id);
    Files named = parse_words(list, known);
    if (named.size() != 2) {
      throw UsageError(
          fmt::format("'{}' is not two devices; '{}' has {}", list, file, fmt::join(known, ", ")));
    }
    return named;
  });
  const Results before = report::part_of(run, *run.device(ids[0]));
  const Results after = report::part_of(run, *run.device(ids[1]));
  const auto comparison =
      report::compare_devices({ids[0], &before}, {ids[1], &after}, judging.threshold);
  return show({.comparison = &comparison}, outputs, comparison.passes());
}

int compare_two(const Files& files, const Arguments& arguments, const Outputs& outputs) {
  const Judging judging(arguments);
  const Results before = load_input(files[0]);
  Results after = load_input(files[1]);
  judging.apply_to(after);
  const auto comparison =
      report::compare_runs({files[0], &before}, {files[1], &after}, judging.threshold);
  return show({.comparison = &comparison}, outputs,
              (!judging.was_asked_for() || judging.accepts(after)) && comparison.passes());
}

}  // namespace

Results load_input(const std::string& file) try {
  return report::load(file);
} catch (const InvalidArgument& error) {
  throw UsageError(error.what());
}

int report_saved(const Arguments& arguments) {
  const Files files = input_files(arguments);
  const Judging judging(arguments);
  const Outputs outputs(arguments, files);
  std::deque<Results> runs;
  report::Report report;
  bool passes = true;
  for (const std::string& file : files) {
    Results& run = runs.emplace_back(load_input(file));
    judging.apply_to(run);
    report.runs.push_back({file, &run});
    passes = (!judging.was_asked_for() || judging.accepts(run)) && passes;
  }
  return show(report, outputs, passes);
}

int compare_saved(const Arguments& arguments) {
  const Files files = input_files(arguments);
  const bool fleet = files.size() > 2 || arguments.has("--expect-hosts") ||
                     std::ranges::any_of(arguments.files, is_folder);
  const bool across = arguments.has("--across");
  if (across && (fleet || files.size() != 1 || Judging(arguments).was_asked_for())) {
    throw UsageError(
        "--across compares two devices of one file, and takes no other file, --expect-hosts, "
        "--expect-link or --strict");
  }
  if (!across && !fleet && files.size() == 1) {
    throw UsageError(
        fmt::format("'{}' is one file; compare takes two, a folder or more files for a fleet, or "
                    "one with --across",
                    files[0]));
  }
  const Outputs outputs(arguments, files);
  if (across) {
    return compare_across(files[0], arguments, outputs);
  }
  return fleet ? compare_fleet(files, arguments, outputs) : compare_two(files, arguments, outputs);
}

}  // namespace linerate::cli
