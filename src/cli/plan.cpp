#include "cli/plan.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "benchmarks/benchmarks.hpp"
#include "cli/quantities.hpp"
#include "cli/sweep.hpp"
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

template <class Value>
std::vector<Json> as_json(const std::vector<Value>& values) {
  return {values.begin(), values.end()};
}

SizeSweep sweep_of(const Axis& axis, const std::string& text) {
  if (axis.words.empty()) {
    return SizeSweep(text, axis.kind == Axis::Kind::counts ? parse_count : parse_size);
  }
  // Few values are accepted, so a message can list them.
  const std::string accepted = fmt::format("{}", fmt::join(axis.words, ", "));
  if (normalise(text) == "all") {
    return SizeSweep(accepted);
  }
  const auto is_accepted = [&](const std::string& item) {
    try {
      const SizeSweep sweep(item);
      return sweep.points() <= static_cast<long double>(axis.words.size()) &&
             std::ranges::all_of(sweep.sizes(), [&](std::uint64_t size) {
               return contains(axis.words, std::to_string(size));
             });
    } catch (const UsageError&) {
      return false;
    }
  };
  for (const std::string& item : split_list(text)) {
    if (!is_accepted(item)) {
      throw UsageError(fmt::format("'{}' is not among {}", item, accepted));
    }
  }
  return SizeSweep(text);
}

std::vector<Json> parse_values(const Axis& axis, const std::string& text,
                               const std::vector<unsigned>& numa_nodes) {
  std::vector<Json> values;
  switch (axis.kind) {
    case Axis::Kind::words:
      return as_json(parse_words(text, axis.words));
    case Axis::Kind::sizes:
    case Axis::Kind::counts:
      return as_json(sweep_of(axis, text).sizes());
    case Axis::Kind::durations:
      for (const std::string& item : split_list(text)) {
        if (const Json seconds = parse_duration(item).count(); !contains(values, seconds)) {
          values.push_back(seconds);
        }
      }
      break;
    case Axis::Kind::numa_nodes:
      std::vector<std::string> names(numa_nodes.size());
      std::ranges::transform(numa_nodes, names.begin(), [](auto n) { return std::to_string(n); });
      for (const std::string& name : parse_words(text, names)) {
        values.emplace_back(std::stoul(name));
      }
      break;
  }
  return values;
}

long double count_points(const Axis& axis, const std::string& text) {
  if (axis.takes_sweeps()) {
    return sweep_of(axis, text).points();
  }
  return axis.kind == Axis::Kind::durations ? static_cast<long double>(split_list(text).size()) : 1;
}

Request make_request(const Benchmark& benchmark, const Arguments& arguments,
                     const std::vector<unsigned>& numa_nodes) {
  const auto parse_axis = [&](const Axis& axis, const auto& parse, const auto& absent) {
    const bool quick = arguments.command.empty() && !axis.in_check_up.empty();
    const std::string text = arguments.list(axis.flag, quick ? axis.in_check_up : axis.standard);
    return text.empty() && !arguments.has(axis.flag)
               ? absent
               : for_flag(axis.flag, [&] { return parse(axis, text); });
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
    return parse_values(axis, text, numa_nodes);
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
    const std::vector<std::string>& own = request.benchmark->methods;
    std::ranges::copy_if(all ? own : named, std::back_inserter(request.methods),
                         [&](const std::string& method) { return contains(own, method); });
  }
}

Seconds longest_pause(const std::vector<Request>& requests) {
  Seconds longest{};
  for (const Request& request : requests) {
    for (std::size_t axis = 0; axis < request.values.size(); ++axis) {
      if (request.benchmark->axes[axis].kind == Axis::Kind::durations) {
        for (const Json& seconds : request.values[axis]) {
          longest = std::max(longest, Seconds(seconds.get<double>()));
        }
      }
    }
  }
  return longest;
}

}  // namespace

void Plan::check_row_count(const std::vector<device::Info>& devices) const {
  std::size_t rows = 0;
  for (const device::Info& info : devices) {
    for (const Request& request : requests) {
      for (const Case& asked : request.cases_for(info)) {
        rows += request.benchmark->rows_of(asked).size();
      }
    }
    if (rows > most_rows) {
      throw UsageError(
          fmt::format("the run would have {} rows or more, and a result file holds {}; split it up",
                      rows, most_rows));
    }
  }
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
  const std::size_t methods_before = values.size() - (benchmark->methods_vary_fastest ? 0 : 1);
  for (std::size_t axis = 0; axis <= values.size(); ++axis) {
    if (axis == methods_before) {
      multiply(methods, [](Case& next, const std::string& method) { next.method = method; });
    }
    if (axis < values.size() && !values[axis].empty()) {
      multiply(values[axis], [&](Case& next, const Json& value) {
        next.params[benchmark->axes[axis].param] = value;
      });
    }
  }
  std::erase_if(cases, [&](const Case& asked) {
    return !methods_named && !benchmark->is_usual(asked, info);
  });
  return cases;
}

Plan make_plan(const Arguments& arguments, const std::vector<unsigned>& numa_nodes) {
  const auto setting = [&](const std::string& flag, const char* otherwise, const auto& parse) {
    return for_flag(flag, [&] { return parse(arguments.last(flag, otherwise)); });
  };
  Plan plan;
  plan.rule.precision = setting("--precision", standard::precision, parse_percentage);
  plan.rule.max_time = setting(
      "--max-time", arguments.command.empty() ? standard::check_up_max_time : standard::max_time,
      parse_duration);
  plan.timeout = setting("--timeout", standard::timeout, parse_duration);
  for (const Benchmark* benchmark : choose_benchmarks(arguments)) {
    plan.requests.push_back(make_request(*benchmark, arguments, numa_nodes));
  }
  choose_methods(plan.requests, arguments);

  // A row that is merely using the time it was given must not be taken for a hung one.
  if (!arguments.has("--timeout")) {
    plan.timeout = std::max(plan.timeout, 2 * plan.rule.max_time) + longest_pause(plan.requests);
  } else if (!arguments.has("--max-time")) {
    plan.rule.max_time = std::min(plan.rule.max_time, plan.timeout / 2);
  } else if (plan.rule.max_time >= plan.timeout) {
    tell("--max-time is not below --timeout, so a row that uses all of its time will be given up");
  }
  return plan;
}

}  // namespace linerate::cli
