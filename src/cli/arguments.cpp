#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/commands.hpp"

namespace linerate::cli {
namespace {

// The values of all flags are collected as text.
void declare(CLI::App& app, const Flag& flag, Arguments& arguments) {
  const std::string names = flag.aliases.empty() ? flag.name : flag.name + "," + flag.aliases;
  if (flag.value.empty()) {
    app.add_flag_callback(names, [&] { arguments.flags[flag.name]; }, flag.help);
    return;
  }
  const auto collect = [&](const CLI::results_t& values) {
    std::ranges::copy(values, std::back_inserter(arguments.flags[flag.name]));
    return true;
  };
  app.add_option(names, collect, flag.help_with_default())->type_name(flag.value)->take_all();
}

void declare(CLI::App& program, Arguments& arguments) {
  program.set_version_flag("--version", "linerate " LINERATE_VERSION);
  program.require_subcommand(0, 1);
  program.allow_extras();  // Reported below, with what is accepted.
  program.get_formatter()->column_width(24);

  for (const Command& command : commands()) {
    CLI::App& app = command.name.empty() ? program : *program.add_subcommand(command.name);
    app.description(command.summary)->footer(fmt::format("{}", fmt::join(command.notes, "\n")));
    if (!command.files.empty()) {
      app.add_option("files", arguments.files, command.files)->type_name("FILE");
    }
    for (const Flag& flag : command.flags) {
      declare(app, flag, arguments);
    }
  }
}

void require_files(const Arguments& arguments) {
  const Command& command = *std::ranges::find(commands(), arguments.command, &Command::name);
  if (!command.files.empty() && arguments.files.empty()) {
    throw UsageError(fmt::format("{} needs files: {}", command.name, command.files));
  }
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
  CLI::App app("", "linerate");
  Arguments arguments;
  declare(app, arguments);
  try {
    if (argc > 1 && argv[1] == std::string_view("help")) {
      app.parse(fmt::format("{} --help", argc > 2 ? argv[2] : ""));
    }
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
  require_files(arguments);
  return arguments;
}

}  // namespace linerate::cli
