#include "scoreboard.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "host/units.hpp"

namespace linerate::bench {

void Scoreboard::add(const std::string& work, const std::string& peer, const std::string& input,
                     double peer_seconds, double own_seconds) {
  if (peer_seconds == 0) {
    return;
  }
  const double ratio = peer_seconds / own_seconds;
  fmt::print(stderr, "{:>6.2f}x  {}, {}: {}; {}, {}\n", ratio, work, input,
             format_duration(Seconds(own_seconds)), peer, format_duration(Seconds(peer_seconds)));

  const auto found = std::ranges::find_if(
      lines_, [&](const Line& line) { return line.work == work && line.peer == peer; });
  Line& line = found != lines_.end() ? *found : lines_.emplace_back(Line{work, peer});
  line.log_sum += std::log(ratio);
  if (line.inputs++ == 0 || ratio < line.worst) {
    line.worst = ratio;
    line.worst_input = input;
  }
}

std::string Scoreboard::render() const {
  std::string text =
      lines_.empty()
          ? ""
          : "| Work | Beside | Inputs | Mean | Worst | At |\n|---|---|---|---|---|---|\n";
  for (const Line& line : lines_) {
    text +=
        fmt::format("| {} | {} | {} | {:.2f} | {:.2f} | {} |\n", line.work, line.peer, line.inputs,
                    std::exp(line.log_sum / line.inputs), line.worst, line.worst_input);
  }
  for (const std::string& sentence : remarks_) {
    text += fmt::format("\n{}\n", sentence);
  }
  return text;
}

}  // namespace linerate::bench
