// Parse, validate, run, report.

#include "cli/program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include <fmt/core.h>

#include "cli/collect.hpp"
#include "cli/file_names.hpp"
#include "cli/judging.hpp"
#include "cli/output.hpp"
#include "cli/rounds.hpp"
#include "cli/saved.hpp"
#include "report/compare/comparison_text.hpp"

namespace linerate::cli {
namespace {

measure::Results start_results(const Plan& plan, const measure::Topology& topology, bool listing) {
  measure::Results results{.version = LINERATE_VERSION, .host = topology.describe_host()};
  if (!listing) {
    results.extras["sampling"] = {{"precision", plan.rule.precision},
                                  {"max_seconds", plan.rule.max_time.count()}};
    if (plan.duration) {
      results.extras["sampling"]["duration_seconds"] = plan.duration->count();
    }
  }
  return results;
}

// Or a file or a socket would get such a number, and what is printed. Writing to these still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_RDONLY);
    }
  }
}

std::string lost_gpus_in(const measure::Results& results) {
  std::string lines;
  for (const report::Finding& finding : report::find_all(results)) {
    lines += finding.check == "missing-gpu" ? "\n  " + finding.message : "";
  }
  return lines;
}

int run_on_devices(const Arguments& arguments) {
  const bool listing = arguments.command == "devices" || arguments.has("--list");
  const measure::Topology topology;
  const Plan plan = make_plan(arguments, topology.numa_nodes());
  const Judging judging(arguments);
  const Selection selection(
      arguments.list("--device", "all"),
      arguments.has("--platform") ? std::optional(arguments.last("--platform", "")) : std::nullopt);
  std::vector<std::string> inputs;
  std::optional<measure::Results> baseline;
  if (arguments.has("--baseline") && !listing) {
    inputs.push_back(
        for_flag("--baseline", [&] { return fill_in(arguments.last("--baseline", "")); }));
    baseline = load_input(inputs.front());
  }
  measure::Results results = start_results(plan, topology, listing);
  judging.apply_to(results);

  std::optional<Interrupts> interrupts(std::in_place);
  const Outputs outputs(arguments, inputs);
  Worker worker(plan, topology, *interrupts);
  report::Report report{.runs = {{"this run", &results}}};
  int signal = 0;
  try {
    if (listing) {
      collect_devices(worker, arguments.has("--list") ? &selection : nullptr, results);
    } else {
      Neighbours neighbours(find_launch(), outputs.paths(), *interrupts);
      run_plan(worker, plan, open_seats(worker, selection, plan, neighbours, results), results);
    }
  } catch (const Interrupted& interruption) {
    signal = interruption.signal;
    results.complete = false;
  } catch (const NoDevice& error) {
    outputs.save_collected(report);
    throw NoDevice(error.what() + lost_gpus_in(results));
  }
  std::optional<report::Comparison> comparison;
  if (baseline && !results.had_no_share()) {
    report.comparison = &comparison.emplace(
        report::compare_runs({inputs.front(), &*baseline}, report.runs.front(), judging.threshold));
  }
  const bool saved = outputs.save(report);
  signal = std::max(signal, interrupts->take());
  interrupts.reset();  // The files are safe, and stdout may block for ever.
  const bool printed = outputs.print(report);

  if (signal != 0) {
    tell("interrupted");
    return exit_code::signal_base + signal;
  }
  const bool regressed = comparison && !comparison->passes();
  if (regressed) {
    tell(fmt::format("against '{}': {}", inputs.front(), report::summary_of(*comparison)));
  }
  return (listing || judging.accepts(results)) && saved && printed && !regressed
             ? exit_code::success
             : exit_code::failure;
}

}  // namespace

void tell(std::string_view message) noexcept { std::cerr << "linerate: " << message << '\n'; }

int run_program(int argc, const char* const* argv) {
  occupy_closed_streams();
  // A closed pipe or a file size limit becomes an error to report, after the other outputs.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  try {
    const std::optional<Arguments> arguments = parse_arguments(argc, argv);
    if (!arguments) {
      return std::cout.flush() ? exit_code::success : throw Error("cannot write to stdout");
    }
    if (arguments->command == "compare") {
      return compare_saved(*arguments);
    }
    return arguments->command == "report" ? report_saved(*arguments) : run_on_devices(*arguments);
  } catch (const UsageError& error) {
    tell(error.what());
    return exit_code::usage;
  } catch (const NoDevice& error) {
    tell(error.what());
    return exit_code::no_device;
  } catch (const std::exception& error) {
    tell(error.what());
    return exit_code::failure;
  }
}

}  // namespace linerate::cli
