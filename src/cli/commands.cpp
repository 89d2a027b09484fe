#include "cli/commands.hpp"

#include <map>

#include <fmt/format.h>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/suites.hpp"
#include "report/format.hpp"
#include "report/thresholds.hpp"

namespace linerate::cli {
namespace {

using measure::Axis;
using Flags = std::vector<Flag>;

Flags joined(std::initializer_list<Flags> groups) {
  Flags flags;
  for (const Flags& group : groups) {
    flags.insert(flags.end(), group.begin(), group.end());
  }
  return flags;
}

Flags output_flags(bool for_comparison = false) {
  std::vector<std::string_view> names;
  std::vector<std::string_view> extensions;
  for (const report::Format& format : report::formats()) {
    if (format.takes_comparisons || !for_comparison) {
      names.push_back(format.name);
      extensions.push_back(format.extension);
    }
  }
  return {{"--format", "NAME", fmt::format("{}", fmt::join(names, ", ")), std::string(names[0])},
          {"--output", "FILE",
           fmt::format("Also save the results as {}. {{host}} and {{rank}} are filled in; repeats",
                       fmt::join(extensions, ", "))}};
}

Flag timeout_flag() {
  return {"--timeout", "TIME", "Give up on a row or a device after this long", standard::timeout};
}

Flag threshold_flag() {
  return {"--threshold", "PERCENT", "How far apart two intervals must be for faster or slower",
          fmt::format("{:g}%", 100 * report::threshold::change)};
}

Flags judging_flags() {
  return {{"--strict", "", "Exit with 1 for a warning too"},
          {"--expect-link", "LINK",
           "The PCIe link that this site has, such as gen4x16; less is a fault"}};
}

Flags measuring_flags(const std::string& method_help, const char* max_time) {
  return joined(
      {{{"--device", "LIST", "cuda:0, opencl:1, cuda, opencl, or a row of `linerate devices`",
         "all"},
        {"--platform", "P", "An OpenCL platform, by number or name, for --device to count in"},
        {"--method", "LIST", method_help},
        {"--precision", "PERCENT", "Stop sampling once the median is known this well",
         standard::precision},
        {"--max-time", "TIME", "Stop sampling one figure after this long", max_time},
        {"--duration", "TIME", "Measure again and again for this long, and report drift and dips"},
        {"--baseline", "FILE", "Compare with these saved results afterwards"},
        threshold_flag()},
       judging_flags(),
       {timeout_flag()},
       output_flags()});
}

Flag flag_of(const Axis& axis) {
  static const std::map<Axis::Kind, const char*> values{{Axis::Kind::sizes, "SWEEP"},
                                                        {Axis::Kind::counts, "SWEEP"},
                                                        {Axis::Kind::doubling_to, "SIZE"},
                                                        {Axis::Kind::transfer_specs, "SPEC"}};
  std::string help = axis.help;
  help += axis.words.empty() ? "" : fmt::format(": {}", fmt::join(axis.words, ", "));
  help += axis.instead_of.empty() ? "" : ", in place of " + axis.instead_of;
  return {axis.flag, values.contains(axis.kind) ? values.at(axis.kind) : "LIST", help,
          axis.standard, axis.aliases};
}

Command check_up() {
  return {
      .summary =
          "Measures how data and work reach a GPU, and sets each verified figure beside the "
          "hardware's limit.\n"
          "Without a command it runs the check-up: every benchmark at quick settings, then "
          "a verdict.",
      .flags = joined({{{"--only", "LIST", "The benchmarks to run"},
                        {"--skip", "LIST", "The benchmarks to leave out"},
                        {"--suite", "NAME",
                         fmt::format("Measure only what another tool does: {}",
                                     fmt::join(benchmarks::suite_names(), ", "))}},
                       measuring_flags("The methods to run", standard::check_up_max_time)}),
      .notes = {"Exit status: 0 all is well; 1 a failed row, a fault, a regression or unwritten "
                "results;",
                "2 bad usage or input; 3 no usable device; 129, 130 or 143 interrupted."}};
}

Command command_of(const measure::Benchmark& benchmark) {
  Flags own(benchmark.axes.size());
  std::ranges::transform(benchmark.axes, own.begin(), flag_of);
  if (!benchmark.preset.flag.empty()) {
    own.push_back(
        {benchmark.preset.flag, "",
         fmt::format("{}, with --max-time {}", benchmark.preset.help, standard::preset_max_time)});
  }
  if (benchmark.numbers_devices) {
    own.push_back(
        {"--list", "", "List the selected devices with their numbers, and measure nothing"});
  }
  if (benchmark.records.samples) {
    own.push_back(
        {"--samples", "", "Add each chunk's bytes, and its staging, DMA and kernel times"});
  }
  if (benchmark.records.trace) {
    own.push_back({"--trace", "FILE", "Save a timeline of the work, for Perfetto"});
  }
  const std::string methods =
      fmt::format("{} (default those that suit each row)", fmt::join(benchmark.methods, ", "));
  return {.name = benchmark.name,
          .summary = benchmark.summary,
          .flags = joined({own, measuring_flags(methods, standard::max_time)}),
          .notes = {"Sizes: 4096, 0x1000, 4k, 4KiB, 1.5GB. K, M, G and KiB... are binary; kB, MB, "
                    "GB decimal.",
                    "Sweeps: A,B,C; FROM..TO doubles; FROM:TO[:STEP] adds STEP."}};
}

Command compare() {
  return {.name = "compare",
          .summary = "Compare two saved runs, two devices of one, or a fleet of nodes",
          .files = "OLD.json NEW.json; or a folder or more files, for a fleet",
          .flags = joined({{{"--across", "A,B", "Two devices of one file, such as cuda:0,opencl:1"},
                            {"--expect-hosts", "COUNT", "A fleet with fewer hosts fails"},
                            threshold_flag()},
                           judging_flags(),
                           output_flags(true)})};
}

}  // namespace

std::string Flag::help_with_default() const {
  return standard.empty() ? help : fmt::format("{} (default {})", help, standard);
}

const std::vector<Command>& commands() {
  static const std::vector<Command> all = [] {
    std::vector<Command> list{check_up(),
                              {.name = "devices",
                               .summary = "List the devices",
                               .flags = joined({{timeout_flag()}, output_flags()})}};
    std::ranges::transform(benchmarks::all(), std::back_inserter(list), command_of);
    list.push_back({.name = "report",
                    .summary = "Show saved results, in any format",
                    .files = "FILE.json from --output, or folders of them",
                    .flags = joined({judging_flags(), output_flags()})});
    list.push_back(compare());
    return list;
  }();
  return all;
}

}  // namespace linerate::cli
