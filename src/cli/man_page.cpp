// Writes linerate(1) to the file that it is given. The build runs it.

#include <fstream>
#include <set>
#include <span>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/words.hpp"

namespace {

using namespace linerate::cli;

std::string escaped(std::string_view text) {
  std::string roff = "\\&";  // Or a line that starts with a point would be a request.
  for (const char c : text) {
    switch (c) {
      case '\\':
        roff += "\\e";
        break;
      case '-':  // A plain one may be set as a hyphen, which a shell would not take.
        roff += "\\-";
        break;
      case '`':
        roff += "\\(ga";
        break;
      default:
        roff += c;
    }
  }
  return roff;
}

std::string entry_of(const Flag& flag) {
  const std::string names = flag.aliases.empty() ? flag.name : flag.name + "," + flag.aliases;
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                     escaped(fmt::format("{}", fmt::join(split(names, ","), ", "))),
                     escaped(flag.value), escaped(flag.help_with_default()));
}

// Most flags and notes recur in many commands, and are spelled out only in the first.
class Page {
 public:
  void add(const Command& command) {
    text += fmt::format(".PP\n{}\n", escaped(command.summary));
    if (!command.files.empty()) {
      text += fmt::format(".TP\n\\fIFILE\\fR...\n{}\n", escaped(command.files));
    }
    std::vector<std::string> repeated;
    for (const Flag& flag : command.flags) {
      if (is_new(entry_of(flag))) {
        text += entry_of(flag);
      } else {
        repeated.push_back(fmt::format("\\fB{}\\fR", escaped(flag.name)));
      }
    }
    if (!repeated.empty()) {
      text += fmt::format(".PP\nAs above: {}.\n", fmt::join(repeated, ", "));
    }
    if (const std::string notes = fmt::format("{}", fmt::join(command.notes, "\n"));
        !notes.empty() && is_new(notes)) {
      text += fmt::format(".PP\n{}\n", escaped(notes));
    }
  }

  std::string text;

 private:
  bool is_new(const std::string& part) { return seen_.insert(part).second; }

  std::set<std::string> seen_;
};

}  // namespace

int main(int argc, char** argv) {
  Page page;
  page.text = ".TH LINERATE 1 \"\" \"linerate " LINERATE_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
linerate \- measure how data and work reach a GPU
.SH SYNOPSIS
\fBlinerate\fR [\fICOMMAND\fR] [\fIFLAG\fR...] [\fIFILE\fR...]
.br
\fBlinerate\fR [\fICOMMAND\fR] \fB\-\-help\fR
.br
\fBlinerate \-\-version\fR
.SH DESCRIPTION
)";
  page.add(commands().front());
  page.text += ".SH COMMANDS\n";
  for (const Command& command : std::span(commands()).subspan(1)) {
    page.text += fmt::format(".SS linerate {}\n", command.name);
    page.add(command);
  }
  page.text += ".SH SEE ALSO\nThe manual in share/doc/linerate, which starts with README.md.\n";
  return argc == 2 && std::ofstream(argv[1]) << page.text << std::flush ? 0 : 1;
}
