#include "cli/file_names.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include <fmt/core.h>

#include "cli/exit.hpp"
#include "cli/launch.hpp"
#include "cli/words.hpp"
#include "measure/topology.hpp"

namespace linerate::cli {

std::string fill_in(const std::string& name) {
  const std::vector<std::string> parts = split(name, "{");
  std::string filled = parts.front();
  for (const std::string& part : std::span(parts).subspan(1)) {
    const std::size_t end = part.find('}');
    const std::string word = end != std::string::npos ? normalise(part.substr(0, end)) : "";
    if (word == "host") {
      std::string host = measure::host_name();
      std::ranges::replace(host, '/', '_');
      filled += host + part.substr(end + 1);
    } else if (word == "rank") {
      filled += std::to_string(find_launch().rank) + part.substr(end + 1);
    } else if (!word.empty() &&
               std::ranges::all_of(word, [](unsigned char c) { return std::isalpha(c) != 0; })) {
      throw UsageError(fmt::format("'{{{}}}' is not {{host}} or {{rank}}", word));
    } else {
      filled += '{' + part;
    }
  }
  return filled;
}

}  // namespace linerate::cli
