#include "cli/judging.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "cli/quantities.hpp"
#include "cli/words.hpp"
#include "device/link.hpp"
#include "report/layout.hpp"

namespace linerate::cli {

Judging::Judging(const Arguments& arguments) {
  if (arguments.has("--strict")) {
    least_refused = report::Gravity::warn;
  }
  if (arguments.has("--expect-link")) {
    expected_link =
        for_flag("--expect-link", [&] { return parse_link(arguments.last("--expect-link", "")); });
  }
  if (arguments.has("--threshold")) {
    if (arguments.command != "compare" && !arguments.has("--baseline")) {
      throw UsageError("--threshold needs a --baseline to compare with");
    }
    threshold = for_flag("--threshold",
                         [&] { return parse_percentage(arguments.last("--threshold", "")); });
  }
}

void Judging::apply_to(measure::Results& results) const {
  if (expected_link) {
    results.expected_link = expected_link;
  }
}

bool Judging::accepts(const measure::Results& results) const {
  const std::vector<report::Finding> findings = report::find_all(results);
  if (report::gravest_of(findings) < least_refused) {
    return true;
  }
  const std::vector<measure::Row>& rows = results.rows;
  if (const auto failed =
          std::ranges::count(rows, measure::Status::failed, &measure::Row::status)) {
    tell(fmt::format("{} of {} rows failed", failed, rows.size()));
  } else {
    tell(fmt::format("{}: {}", report::verdict_of(findings),
                     report::printable(findings.front().message)));
  }
  return false;
}

device::Link parse_link(std::string_view text) {
  std::string word = normalise(text);
  std::erase_if(word, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  for (const std::string_view prefix : {"pcie", "gen"}) {
    word.erase(0, word.starts_with(prefix) ? prefix.size() : 0);
  }
  std::vector<std::string> parts = split(word, "x");
  parts.front().resize(parts.front().size() - (parts.front().ends_with(".0") ? 2 : 0));
  const device::Link link = device::pcie_link(parse_index(parts.front()).value_or(0),
                                              parse_index(parts.back()).value_or(0));
  if (parts.size() != 2 || !std::has_single_bit(link.width)) {
    throw UsageError(
        fmt::format("'{}' is not a PCIe link; write it as in gen4x16, with a generation from 1 to "
                    "6 and 1, 2, 4, 8, 16 or 32 lanes",
                    text));
  }
  return link;
}

}  // namespace linerate::cli
