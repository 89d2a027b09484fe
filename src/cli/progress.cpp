#include "cli/progress.hpp"

#include <unistd.h>

#include <iostream>

#include <fmt/core.h>

#include "report/layout.hpp"

namespace linerate::cli {
namespace {

constexpr const char* wipe_line = "\r\033[K";

}  // namespace

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (on_terminal_) {
    std::cerr << wipe_line;
  }
}

void Progress::show(const measure::Case& asked, std::size_t number, std::size_t total,
                    std::optional<Seconds> time_left) const {
  if (on_terminal_) {
    std::string line =
        time_left ? format_clock_time(std::max(*time_left, Seconds::zero())) + " left, " : "";
    line +=
        fmt::format("{} {} {}/{}: {}", asked.device, asked.benchmark, number, total, asked.method);
    for (const measure::Json& value : asked.params) {
      line += " " + report::plain(value);
    }
    std::cerr << fmt::format("{}{:.79}", wipe_line, line);  // A wrapped line could not be wiped.
  }
}

}  // namespace linerate::cli
