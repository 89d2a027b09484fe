#include "cli/plan.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include <fmt/format.h>
#include <linerate/error.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/suites.hpp"
#include "cli/commands.hpp"
#include "cli/quantities.hpp"
#include "cli/words.hpp"

namespace linerate::cli {
namespace {

using measure::Axis;
using measure::Benchmark;
using measure::Case;
using measure::Json;

// As much as keeps the check-up of an H100 near five seconds on a busy host.
constexpr Seconds check_up_overtime = std::chrono::milliseconds(120);

bool contains(const auto& range, const auto& value) {
  return std::ranges::find(range, value) != range.end();
}

std::vector<std::string> words_of(const Arguments& arguments, const std::string& flag,
                                  const std::vector<std::string>& accepted) {
  return for_flag(flag, [&] { return parse_words(arguments.list(flag, "all"), accepted); });
}

std::vector<const Benchmark*> choose_benchmarks(const Arguments& arguments) {
  std::vector<std::string> names;
  for (const Benchmark& benchmark : benchmarks::all()) {
    names.push_back(benchmark.name);
  }
  const auto only = arguments.command.empty() ? words_of(arguments, "--only", names)
                                              : std::vector{arguments.command};
  const auto skip =
      arguments.has("--skip") ? words_of(arguments, "--skip", names) : std::vector<std::string>{};
  std::vector<const Benchmark*> chosen;
  for (const Benchmark& benchmark : benchmarks::all()) {
    if (contains(only, benchmark.name) && !contains(skip, benchmark.name)) {
      chosen.push_back(&benchmark);
    }
  }
  if (chosen.empty() && arguments.has("--skip")) {
    throw UsageError(
        fmt::format("--skip: '{}' leaves no benchmark to run", arguments.list("--skip", "")));
  }
  return chosen;
}

void choose_methods(std::span<Request> requests, const Arguments& arguments) {
  std::vector<std::string> known;
  for (const Request& request : requests) {
    for (const std::string& method : request.benchmark->methods) {
      if (!contains(known, method)) {
        known.push_back(method);
      }
    }
  }
  const std::vector<std::string> named = words_of(arguments, "--method", known);
  const bool all = normalise(arguments.list("--method", "all")) == "all";
  for (Request& request : requests) {
    const std::vector<std::string>& own = request.preset && !request.named.contains("--method")
                                              ? request.benchmark->preset.methods
                                              : request.benchmark->methods;
    std::ranges::copy_if(all ? own : named, std::back_inserter(request.methods),
                         [&](const std::string& method) { return contains(own, method); });
  }
}

std::vector<Request> requests_of_suite(const Arguments& arguments,
                                       const std::vector<unsigned>& numa_nodes) {
  for (const char* flag : {"--only", "--skip", "--method"}) {
    if (arguments.has(flag)) {
      throw UsageError(fmt::format("--suite chooses the rows itself, and takes no {}", flag));
    }
  }
  const std::string name = for_flag("--suite", [&] {
    return parse_word(arguments.last("--suite", ""), benchmarks::suite_names());
  });
  std::vector<Request> requests;
  for (const auto& [benchmark, flags] : benchmarks::suites().at(name)) {
    const Arguments own{.flags = flags};
    requests.push_back(make_request(benchmarks::named(benchmark), own, numa_nodes));
    choose_methods(std::span(requests).last(1), own);
  }
  return requests;
}

std::vector<Request> make_requests(const Arguments& arguments,
                                   const std::vector<unsigned>& numa_nodes) {
  if (arguments.has("--suite")) {
    return requests_of_suite(arguments, numa_nodes);
  }
  std::vector<Request> requests;
  for (const Benchmark* benchmark : choose_benchmarks(arguments)) {
    requests.push_back(make_request(*benchmark, arguments, numa_nodes));
  }
  choose_methods(requests, arguments);
  return requests;
}

// What can be told without a driver. Where devices are spanned, all depends on them.
void check_cases(const Request& request) {
  const std::vector<device::Info> any_device(request.benchmark->spans_devices() ? 0 : 1);
  try {
    std::set<std::string> contradictions;
    for (const Case& asked : request.cases_for(any_device)) {
      contradictions.insert(request.benchmark->extent_of(asked).contradiction);
    }
    if (!contradictions.empty() && !contradictions.contains("")) {
      throw UsageError(*contradictions.begin());
    }
  } catch (const InvalidArgument& error) {
    throw UsageError(error.what());
  }
}

Seconds longest_pause(const std::vector<Request>& requests) {
  Seconds longest{};
  for (const Request& request : requests) {
    for (std::size_t axis = 0; axis < request.values.size(); ++axis) {
      if (request.benchmark->axes[axis].kind == Axis::Kind::durations) {
        for (const Json& param : request.values[axis]) {
          longest = std::max(longest, Seconds(param.front().get<double>()));
        }
      }
    }
  }
  return longest;
}

}  // namespace

void Plan::check_row_count(const std::vector<device::Info>& seats) const {
  const bool records = recording.samples || recording.trace;
  std::size_t rows = 0;
  for (const Request& request : requests) {
    for (const Case& asked : request.cases_for(seats)) {
      rows += request.benchmark->rows_of(asked).size();
      rows += records ? request.benchmark->extent_of(asked).chunks : 0;
    }
    if (constexpr std::size_t most_soaked_rows = 10'000; duration && rows > most_soaked_rows) {
      throw UsageError(fmt::format(
          "--duration keeps the history of at most {} rows, and this run has {} or more",
          most_soaked_rows, rows));
    }
    if (rows > most_rows) {
      throw UsageError(
          records
              ? fmt::format("--samples and --trace record at most {} chunks, and this run has {} "
                            "or more; narrow it with --chunk-size or --method",
                            most_rows, rows)
              : fmt::format(
                    "the run would have {} rows or more, and a result file holds {}; split it up",
                    rows, most_rows));
    }
  }
}

Seconds Plan::timeout_for(const Benchmark& benchmark, const Case& asked) const {
  return timeout + (timeout_named ? Seconds::zero() : benchmark.extent_of(asked).patience);
}

Plan make_plan(const Arguments& arguments, const std::vector<unsigned>& numa_nodes) {
  const auto setting = [&](const std::string& flag, const char* otherwise, const auto& parse) {
    return for_flag(flag, [&] { return parse(arguments.last(flag, otherwise)); });
  };
  Plan plan;
  plan.rule.precision = setting("--precision", standard::precision, parse_percentage);
  plan.timeout = setting("--timeout", standard::timeout, parse_duration);
  plan.requests = make_requests(arguments, numa_nodes);
  const char* max_time =
      arguments.command.empty() ? standard::check_up_max_time : standard::max_time;
  plan.rule.max_time = setting(
      "--max-time",
      std::ranges::any_of(plan.requests, &Request::preset) ? standard::preset_max_time : max_time,
      parse_duration);
  if (arguments.command.empty() && !arguments.has("--max-time") && !arguments.has("--suite")) {
    plan.rule.overtime = check_up_overtime;
  }
  if (arguments.has("--duration")) {
    plan.duration = setting("--duration", "", parse_duration);
  }
  std::ranges::for_each(plan.requests, check_cases);
  plan.recording = {.samples = arguments.has("--samples"), .trace = arguments.has("--trace")};

  // A row that is merely using the time it was given must not be taken for a hung one.
  plan.timeout_named = arguments.has("--timeout");
  if (!plan.timeout_named) {
    plan.timeout = std::max(plan.timeout, 2 * plan.rule.max_time) + longest_pause(plan.requests);
  } else if (!arguments.has("--max-time")) {
    plan.rule.max_time = std::min(plan.rule.max_time, plan.timeout / 2);
  } else if (plan.rule.max_time >= plan.timeout) {
    tell("--max-time is not below --timeout, so a row that uses all of its time will be given up");
  }
  return plan;
}

}  // namespace linerate::cli
