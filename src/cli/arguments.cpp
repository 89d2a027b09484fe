#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/suites.hpp"
#include "report/format.hpp"
#include "report/thresholds.hpp"

namespace linerate::cli {
namespace {

using measure::Axis;

constexpr const char* sizes_help =
    "Sizes: 4096, 0x1000, 4k, 4KiB, 1.5GB. K, M, G and KiB... are binary; kB, MB, GB decimal.\n"
    "Sweeps: A,B,C; FROM..TO doubles; FROM:TO[:STEP] adds STEP.";

// Declares flags whose values are all collected as text.
class Flags {
 public:
  Flags(CLI::App& command, Arguments& arguments) : command_(command), arguments_(arguments) {}

  void add(const std::string& flag, const std::string& value, const std::string& help,
           const std::string& standard = "", const std::string& aliases = "") const {
    command_
        .add_option(
            aliases.empty() ? flag : flag + "," + aliases,
            [&collected = arguments_.flags, flag](const CLI::results_t& values) {
              collected[flag].insert(collected[flag].end(), values.begin(), values.end());
              return true;
            },
            standard.empty() ? help : fmt::format("{} (default {})", help, standard))
        ->type_name(value)
        ->take_all();
  }

  void add_output() const {
    std::vector<std::string_view> names;
    std::vector<std::string_view> extensions;
    for (const report::Format& format : report::formats()) {
      if (format.takes_comparisons || command_.get_name() != "compare") {
        names.push_back(format.name);
        extensions.push_back(format.extension);
      }
    }
    add("--format", "NAME", fmt::format("{}", fmt::join(names, ", ")), std::string(names.front()));
    add("--output", "FILE",
        fmt::format("Also save the results as {}. {{host}} and {{rank}} are filled in; repeats",
                    fmt::join(extensions, ", ")));
  }

  void add_timeout() const {
    add("--timeout", "TIME", "Give up on a row or a device after this long", standard::timeout);
  }

  void add_measuring(const std::string& method_help, const char* max_time) const {
    add("--device", "LIST", "cuda:0, opencl:1, cuda, opencl, or a row of `linerate devices`",
        "all");
    add("--platform", "P", "An OpenCL platform, by number or name, for --device to count in");
    add("--method", "LIST", method_help);
    add("--precision", "PERCENT", "Stop sampling once the median is known this well",
        standard::precision);
    add("--max-time", "TIME", "Stop sampling one figure after this long", max_time);
    add("--duration", "TIME", "Measure again and again for this long, and report drift and dips");
    add("--baseline", "FILE", "Compare with these saved results afterwards");
    add_threshold();
    add_judging();
    add_timeout();
    add_output();
  }

  void add_judging() const {
    add_switch("--strict", "Exit with 1 for a warning too");
    add("--expect-link", "LINK",
        "The PCIe link that this site has, such as gen4x16; less is a fault");
  }

  void add_threshold() const {
    add("--threshold", "PERCENT", "How far apart two intervals must be for faster or slower",
        fmt::format("{:g}%", 100 * report::threshold::change));
  }

  void add_switch(const std::string& flag, const std::string& help) const {
    command_.add_flag_callback(
        flag, [&collected = arguments_.flags, flag] { collected[flag]; }, help);
  }

  void add_recording(measure::Recording records) const {
    if (records.samples) {
      add_switch("--samples", "Add each chunk's bytes, and its staging, DMA and kernel times");
    }
    if (records.trace) {
      add("--trace", "FILE", "Save a timeline of the work, for Perfetto");
    }
  }

  void add_axis(const Axis& axis) const {
    std::string help = axis.help;
    help += axis.words.empty() ? "" : fmt::format(": {}", fmt::join(axis.words, ", "));
    help += axis.instead_of.empty() ? "" : ", in place of " + axis.instead_of;
    static const std::map<Axis::Kind, const char*> values{{Axis::Kind::sizes, "SWEEP"},
                                                          {Axis::Kind::counts, "SWEEP"},
                                                          {Axis::Kind::doubling_to, "SIZE"},
                                                          {Axis::Kind::transfer_specs, "SPEC"}};
    add(axis.flag, values.contains(axis.kind) ? values.at(axis.kind) : "LIST", help, axis.standard,
        axis.aliases);
  }

 private:
  CLI::App& command_;
  Arguments& arguments_;
};

void declare(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", "linerate " LINERATE_VERSION);
  app.require_subcommand(0, 1);
  app.allow_extras();  // Reported below, with what is accepted.
  app.get_formatter()->column_width(24);
  const Flags check_up(app, arguments);
  check_up.add("--only", "LIST", "The benchmarks to run");
  check_up.add("--skip", "LIST", "The benchmarks to leave out");
  check_up.add("--suite", "NAME",
               fmt::format("Measure only what another tool does: {}",
                           fmt::join(benchmarks::suite_names(), ", ")));
  check_up.add_measuring("The methods to run", standard::check_up_max_time);

  const Flags devices(*app.add_subcommand("devices", "List the devices"), arguments);
  devices.add_timeout();
  devices.add_output();

  for (const measure::Benchmark& benchmark : benchmarks::all()) {
    const Flags flags(*app.add_subcommand(benchmark.name, benchmark.summary)->footer(sizes_help),
                      arguments);
    for (const Axis& axis : benchmark.axes) {
      flags.add_axis(axis);
    }
    if (!benchmark.preset.flag.empty()) {
      flags.add_switch(
          benchmark.preset.flag,
          fmt::format("{}, with --max-time {}", benchmark.preset.help, standard::preset_max_time));
    }
    if (benchmark.numbers_devices) {
      flags.add_switch("--list",
                       "List the selected devices with their numbers, and measure nothing");
    }
    flags.add_recording(benchmark.records);
    flags.add_measuring(
        fmt::format("{} (default those that suit each row)", fmt::join(benchmark.methods, ", ")),
        standard::max_time);
  }

  CLI::App& report = *app.add_subcommand("report", "Show saved results, in any format");
  report.add_option("files", arguments.files, "Saved .json results, or folders of them")
      ->type_name("FILE")
      ->required();
  Flags(report, arguments).add_judging();
  Flags(report, arguments).add_output();

  CLI::App& compare = *app.add_subcommand(
      "compare", "Compare two saved runs, two devices of one, or a fleet of nodes");
  compare
      .add_option("files", arguments.files,
                  "OLD.json NEW.json; or a folder or more files, for a fleet")
      ->type_name("FILE")
      ->required();
  const Flags comparing(compare, arguments);
  comparing.add("--across", "A,B", "Two devices of one file, such as cuda:0,opencl:1");
  comparing.add("--expect-hosts", "COUNT", "A fleet with fewer hosts fails");
  comparing.add_threshold();
  comparing.add_judging();
  comparing.add_output();
}

// Flags may also come before the command, if the command takes them.
void reject_strays(const CLI::App& app, const CLI::App& command, const Arguments& arguments) {
  std::vector<std::string> strays = app.remaining(true);
  std::erase(strays, "--");
  for (const auto& [flag, values] : arguments.flags) {
    if (command.get_option_no_throw(flag) == nullptr) {
      strays.push_back(flag);
    }
  }
  if (strays.empty()) {
    return;
  }
  std::vector<std::string> accepted;
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    accepted.push_back(subcommand->get_name());
  }
  for (const CLI::Option* option : command.get_options()) {
    accepted.push_back(option->get_name());
  }
  throw UsageError(fmt::format("unexpected '{}'; {} takes {}", strays.front(), command.get_name(),
                               fmt::join(accepted, ", ")));
}

}  // namespace

std::vector<std::string> Arguments::all(const std::string& flag) const {
  return has(flag) ? flags.at(flag) : std::vector<std::string>{};
}

std::string Arguments::last(const std::string& flag, const std::string& otherwise) const {
  return has(flag) ? flags.at(flag).back() : otherwise;
}

std::string Arguments::list(const std::string& flag, const std::string& otherwise) const {
  return has(flag) ? fmt::format("{}", fmt::join(flags.at(flag), ",")) : otherwise;
}

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  CLI::App app(
      "Measures how data and work reach a GPU, and sets each verified figure beside the hardware's "
      "limit.\n"
      "Without a command it runs the check-up: every benchmark at quick settings, then a verdict.",
      "linerate");
  Arguments arguments;
  declare(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  const std::vector<CLI::App*> commands = app.get_subcommands();
  reject_strays(app, commands.empty() ? app : *commands.front(), arguments);
  arguments.command = commands.empty() ? "" : commands.front()->get_name();
  return arguments;
}

}  // namespace linerate::cli
