#include "cli/sweep.hpp"

#include <set>
#include <string>

#include <fmt/core.h>

#include "cli/exit.hpp"
#include "cli/words.hpp"

namespace linerate::cli {

SizeSweep::SizeSweep(std::string_view text, Parse parse) {
  for (const std::string& item : split_list(text)) {
    add(item, parse);
  }
}

void SizeSweep::add(std::string_view item, Parse parse) {
  const bool doubles = item.find("..") != std::string_view::npos;
  const std::vector<std::string> parts = split(item, doubles ? ".." : ":");
  if (parts.size() == 1) {
    ranges_.push_back({parse(item), 1, 0});
    return;
  }
  const auto refusal = [&](std::string_view cause) {
    return UsageError(
        fmt::format("'{}' is not a range FROM..TO or FROM:TO[:STEP]: {}", item, cause));
  };
  // In "1...5k", the third point could belong to either side.
  if (parts.size() > (doubles ? 2U : 3U) || item.find("...") != std::string_view::npos) {
    throw refusal("it has too many parts");
  }
  const auto part = [&](std::size_t index) {
    try {
      return parse(parts[index]);
    } catch (const UsageError& error) {
      throw refusal(error.what());
    }
  };
  const std::uint64_t from = part(0);
  const std::uint64_t to = part(1);
  if (from > to) {
    throw refusal("it runs backwards");
  }
  if (doubles) {
    for (std::uint64_t size = from; size < to; size *= 2) {
      ranges_.push_back({size, 1, 0});
    }
    ranges_.push_back({to, 1, 0});
  } else {
    const std::uint64_t step = parts.size() == 3 ? part(2) : 1;
    ranges_.push_back({from, (to - from) / step + 1, step});
  }
}

long double SizeSweep::points() const {
  long double points = 0;
  for (const Range& range : ranges_) {
    points += static_cast<long double>(range.count);
  }
  return points;
}

std::vector<std::uint64_t> SizeSweep::sizes() const {
  std::vector<std::uint64_t> sizes;
  std::set<std::uint64_t> seen;
  for (const Range& range : ranges_) {
    for (std::uint64_t index = 0; index < range.count; ++index) {
      if (const std::uint64_t size = range.first + index * range.step; seen.insert(size).second) {
        sizes.push_back(size);
      }
    }
  }
  return sizes;
}

}  // namespace linerate::cli
