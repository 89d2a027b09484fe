#include "cli/output.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "cli/file_names.hpp"
#include "cli/output_file.hpp"
#include "cli/words.hpp"
#include "host/descriptor.hpp"

namespace linerate::cli {
namespace {

namespace fs = std::filesystem;
using report::Format;

const Format* format_where(std::string_view Format::* field, const std::string& text,
                           const Arguments& arguments, std::size_t inputs) {
  std::vector<std::string> accepted;
  for (const Format& format : report::formats()) {
    if (format.takes_comparisons || arguments.command != "compare") {
      accepted.emplace_back(format.*field);
    }
  }
  const Format& format = *std::ranges::find(report::formats(), parse_word(text, accepted), field);
  if (arguments.command == "report" && inputs > 1 && !format.takes_several_runs) {
    throw UsageError(fmt::format("{} holds one run, and {} files were given", format.name, inputs));
  }
  return &format;
}

template <class Write>
bool succeeds(const Write& write) {
  try {
    write();
    return true;
  } catch (const std::system_error& error) {
    tell(error.what());
    return false;
  }
}

}  // namespace

Outputs::Outputs(const Arguments& arguments, const std::vector<std::string>& inputs)
    : printed_(for_flag("--format", [&] {
        const std::string standard(report::formats().front().name);
        return format_where(&Format::name, arguments.last("--format", standard), arguments,
                            inputs.size());
      })) {
  for (const std::string& name : arguments.all("--output")) {
    const Format* format = for_flag(fmt::format("--output '{}', by its extension", name), [&] {
      return format_where(&Format::extension, fs::path(name).extension(), arguments, inputs.size());
    });
    fs::path target = target_of("--output", name, inputs);
    const auto holds_it = [&](const std::string& input) {
      std::error_code missing;
      return fs::equivalent(input, target.parent_path(), missing);
    };
    if (format->name == "json" && std::ranges::any_of(arguments.files, holds_it)) {
      throw UsageError(
          fmt::format("--output: '{}' would be an input of the next such run; name a file outside "
                      "of that folder",
                      name));
    }
    files_.push_back(
        {std::move(target), format, format->name == "prometheus" || fill_in(name) != name});
  }
  if (arguments.has("--trace")) {
    const std::string name = arguments.last("--trace", "");
    if (arguments.has("--list")) {
      throw UsageError("--list measures nothing, and so has no --trace");
    }
    if (name.starts_with('-')) {
      throw UsageError(
          fmt::format("--trace takes the name of a file, and '{}' looks like a flag", name));
    }
    const fs::path target = target_of("--trace", name, inputs);
    if (std::ranges::count(files_, target, &File::path) > 0) {
      throw UsageError(fmt::format("--trace: '{}' is also an --output; name another file", name));
    }
    files_.push_back({target, &report::trace_format()});
  }
}

std::vector<std::string> Outputs::paths() const {
  std::vector<std::string> names(files_.size());
  std::ranges::transform(files_, names.begin(), &File::path);
  return names;
}

bool Outputs::File::save(const report::Report& report) const {
  return succeeds([&] { replace_file(path, format->render(report)); });
}

bool Outputs::save(const report::Report& report) const {
  return std::ranges::count_if(files_, [&](const File& file) { return !file.save(report); }) == 0;
}

void Outputs::save_collected(const report::Report& report) const {
  for (const File& file : files_) {
    std::ignore = file.collected && file.save(report);
  }
}

bool Outputs::print(const report::Report& report) const {
  return succeeds(
      [&] { host::write_all(STDOUT_FILENO, printed_->render(report), "cannot write to stdout"); });
}

}  // namespace linerate::cli
