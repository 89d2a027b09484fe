#pragma once

// The commands and their flags, as plain data. The parser, `--help` and the man page are made
// from it.

#include <string>
#include <vector>

namespace linerate::cli {

struct Flag {
  std::string name;
  std::string value;  ///< What it takes, such as "FILE". Empty for a switch.
  std::string help;
  std::string standard;  ///< Its default, if the help does not tell.
  std::string aliases;   ///< As in "-t,--run".

  [[nodiscard]] std::string help_with_default() const;
};

struct Command {
  std::string name;  ///< Empty for the check-up.
  std::string summary;
  std::string files;  ///< What its arguments are, if it takes any.
  std::vector<Flag> flags;
  std::vector<std::string> notes;  ///< Lines that follow the flags.
};

/// The check-up comes first.
const std::vector<Command>& commands();

namespace standard {
inline constexpr const char* precision = "1%";
inline constexpr const char* max_time = "1s";
inline constexpr const char* check_up_max_time = "50ms";
inline constexpr const char* preset_max_time = "50ms";
inline constexpr const char* timeout = "60s";
}  // namespace standard

}  // namespace linerate::cli
