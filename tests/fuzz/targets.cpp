#include "fuzz/targets.hpp"

#include <fmt/format.h>

#include "cli/exit.hpp"
#include "cli/judging.hpp"
#include "cli/request.hpp"
#include "cli/sweep.hpp"
#include "cli/transfer_specs.hpp"
#include "report/compare/fleet_census.hpp"
#include "report/format.hpp"
#include "report/load.hpp"
#include "support/scratch.hpp"

namespace linerate::fuzz {
namespace {

void require(bool holds, const char* what) {
  if (!holds) {
    throw std::logic_error(what);
  }
}

template <class Refusal, class Parse>
auto unless_refused(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

template <class Parse>
auto parsed(const Parse& parse, std::string_view text) {
  return unless_refused<cli::UsageError>([&] { return parse(text); });
}

measure::Results load(std::string_view text) {
  static const test::Scratch scratch;
  scratch.write("r.json", std::string(text));
  return report::load(scratch.path("r.json"));
}

// Gives the JSON.
std::string render_each_way(const report::Report& report) {
  std::string json;
  for (const report::Format& format : report::formats()) {
    if (format.takes_comparisons || !report.runs.empty()) {
      const std::string text = format.render(report);
      json = format.name == "json" ? text : json;
    }
  }
  return json;
}

}  // namespace

void size(std::string_view text) {
  for (const auto parse : {cli::parse_size, cli::parse_size_in_mebibytes, cli::parse_count}) {
    if (const auto bytes = parsed(parse, text)) {
      require(*bytes >= 1 && *bytes <= largest_size, "a size is out of range");
      require(cli::parse_size(format_size(*bytes)) == *bytes, "a size changes when it is printed");
    }
  }
  const Seconds time = parsed(cli::parse_duration, text).value_or(Seconds(1));
  require(time > Seconds::zero() && std::isfinite(time.count()), "a time is out of range");
  const double share = parsed(cli::parse_percentage, text).value_or(1);
  require(share > 0 && share <= 1, "a percentage is out of range");
  const auto link = parsed(cli::parse_link, text);
  require(!link || link->limit > 0, "a link has no speed");
}

void sweep(std::string_view text) {
  const auto sweep = parsed([](auto list) { return cli::SizeSweep(list); }, text);
  if (sweep && sweep->points() <= cli::most_points) {
    const std::vector<std::uint64_t> sizes = sweep->sizes();
    require(!sizes.empty() && static_cast<long double>(sizes.size()) <= sweep->points(),
            "a sweep is miscounted");
    require(cli::SizeSweep(fmt::format("{}", fmt::join(sizes, ","))).sizes() == sizes,
            "a sweep changes when it is spelled out");
  }
}

void transfer_spec(std::string_view text) {
  const auto parse = [](auto one) { return cli::parse_transfer_specs({std::string(one)}).at(0); };
  if (const auto spec = parsed(parse, text)) {
    require(spec->bytes >= 1 && spec->bytes <= largest_size, "a size is out of range");
    require(measure::Json(*spec).get<measure::TransferSpec>() == *spec,
            "a spec changes as a param");
  }
}

void results(std::string_view text) {
  const auto run = unless_refused<InvalidArgument>([&] { return load(text); });
  if (!run) {
    return;
  }
  const std::string saved = render_each_way({.runs = {{"r.json", &*run}}});
  const measure::Results again = load(saved);
  require(again.rows.size() == run->rows.size(), "saving loses rows");

  const auto comparison = report::compare_runs({"old", &*run}, {"new", &again}, 0.05);
  render_each_way({.comparison = &comparison});

  report::FleetCensus census(report::Gravity::warn);
  census.add("old", *run);
  census.add("new", again);
  const report::Fleet fleet = report::judge_fleet(census, 0.05);
  render_each_way({.fleet = &fleet});
}

}  // namespace linerate::fuzz
