#include "cli/plan.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <linerate/error.hpp>

#include "benchmarks/benchmarks.hpp"
#include "cli/axes.hpp"
#include "cli/quantities.hpp"
#include "cli/words.hpp"

namespace linerate::cli {
namespace {

using measure::Axis;
using measure::Benchmark;
using measure::Case;
using measure::Json;

bool contains(const auto& range, const auto& value) {
  return std::ranges::find(range, value) != range.end();
}

[[noreturn]] void refuse_both(const std::string& flag, const std::string& replaced) {
  throw UsageError(fmt::format("{} stands in place of {}; give one of them", flag, replaced));
}

// Nothing if the axis is left out.
std::optional<std::string> text_of(const Axis& axis, const Benchmark& benchmark,
                                   const Arguments& arguments) {
  const auto standard = [&](const Axis& any) {
    return arguments.command.empty() && !any.in_check_up.empty() ? any.in_check_up : any.standard;
  };
  const auto is_used = [&](const Axis& any) {
    return arguments.has(any.flag) || !standard(any).empty();
  };
  for (const Axis& other : benchmark.axes) {
    if (other.instead_of == axis.flag && is_used(other)) {
      if (arguments.has(axis.flag)) {
        refuse_both(other.flag, axis.flag);
      }
      return std::nullopt;
    }
  }
  return is_used(axis) ? std::optional(arguments.list(axis.flag, standard(axis))) : std::nullopt;
}

Request make_request(const Benchmark& benchmark, const Arguments& arguments,
                     const std::vector<unsigned>& numa_nodes) {
  if (const std::string& preset = benchmark.preset.flag; arguments.has(preset)) {
    for (const Axis& axis : benchmark.axes) {
      if (arguments.has(axis.flag)) {
        refuse_both(preset, axis.flag);
      }
    }
    return {.benchmark = &benchmark, .methods_named = arguments.has("--method"), .preset = true};
  }
  const auto parse_axis = [&](const Axis& axis, const auto& parse, const auto& absent) {
    const std::optional<std::string> text = text_of(axis, benchmark, arguments);
    return text ? for_flag(axis.flag, [&] { return parse(axis, *text); }) : absent;
  };
  long double points = 1;
  for (const Axis& axis : benchmark.axes) {
    points *= parse_axis(axis, count_points, 1.0L);
  }
  if (points > most_points) {
    throw UsageError(fmt::format("the sweeps have {:.0f} points, and at most {} are accepted",
                                 points, most_points));
  }
  Request request{.benchmark = &benchmark, .methods_named = arguments.has("--method")};
  const auto values_of = [&](const Axis& axis, const std::string& text) {
    return parse_params(axis, text, numa_nodes);
  };
  for (const Axis& axis : benchmark.axes) {
    request.values.push_back(parse_axis(axis, values_of, std::vector<Json>{}));
  }
  return request;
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

void choose_methods(std::vector<Request>& requests, const Arguments& arguments) {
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
    const std::vector<std::string>& own = request.preset && !request.methods_named
                                              ? request.benchmark->preset.methods
                                              : request.benchmark->methods;
    std::ranges::copy_if(all ? own : named, std::back_inserter(request.methods),
                         [&](const std::string& method) { return contains(own, method); });
  }
}

void check_cases(const Request& request) {
  try {
    std::set<std::string> contradictions;
    for (const Case& asked : request.cases_for({})) {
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

void Plan::check_row_count(const std::vector<device::Info>& devices) const {
  const bool records = recording.samples || recording.trace;
  std::size_t rows = 0;
  for (const device::Info& info : devices) {
    for (const Request& request : requests) {
      for (const Case& asked : request.cases_for(info)) {
        rows += request.benchmark->rows_of(asked).size();
        rows += records ? request.benchmark->extent_of(asked).chunks : 0;
      }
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

std::vector<Case> Request::cases_for(const device::Info& info) const {
  std::vector<Case> cases{{.benchmark = benchmark->name, .device = info.id()}};
  const auto multiply = [&](const auto& choices, const auto& apply) {
    for (const Case& partial : std::exchange(cases, {})) {
      for (const auto& choice : choices) {
        apply(cases.emplace_back(partial), choice);
      }
    }
  };
  const auto axes =
      preset ? std::vector<std::vector<Json>>{benchmark->preset.points(info)} : values;
  const std::size_t methods_before = axes.size() - (benchmark->methods_vary_fastest ? 0 : 1);
  for (std::size_t axis = 0; axis <= axes.size(); ++axis) {
    if (axis == methods_before) {
      multiply(methods, [](Case& next, const std::string& method) { next.method = method; });
    }
    if (axis < axes.size() && !axes[axis].empty()) {
      multiply(axes[axis], [](Case& next, const Json& param) { next.params.update(param); });
    }
  }
  std::set<std::string> seen;
  for (Case& asked : std::exchange(cases, {})) {
    benchmark->complete(asked, info);
    if ((methods_named || benchmark->is_usual(asked, info)) &&
        seen.insert(asked.method + asked.params.dump()).second) {
      cases.push_back(std::move(asked));
    }
  }
  return cases;
}

Plan make_plan(const Arguments& arguments, const std::vector<unsigned>& numa_nodes) {
  const auto setting = [&](const std::string& flag, const char* otherwise, const auto& parse) {
    return for_flag(flag, [&] { return parse(arguments.last(flag, otherwise)); });
  };
  Plan plan;
  plan.rule.precision = setting("--precision", standard::precision, parse_percentage);
  plan.timeout = setting("--timeout", standard::timeout, parse_duration);
  for (const Benchmark* benchmark : choose_benchmarks(arguments)) {
    plan.requests.push_back(make_request(*benchmark, arguments, numa_nodes));
  }
  const char* max_time =
      arguments.command.empty() ? standard::check_up_max_time : standard::max_time;
  plan.rule.max_time = setting(
      "--max-time",
      std::ranges::any_of(plan.requests, &Request::preset) ? standard::preset_max_time : max_time,
      parse_duration);
  choose_methods(plan.requests, arguments);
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
