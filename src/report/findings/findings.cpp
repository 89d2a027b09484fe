#include "report/findings/findings.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include <fmt/format.h>

#include "report/findings/checks.hpp"
#include "report/labels.hpp"
#include "report/names.hpp"

namespace linerate::report {
namespace {

using measure::Json;

struct Check {
  std::string_view name;
  void (*run)(const measure::Results&, std::vector<Finding>&);
};

// Causes come before their effects, and findings of one level keep this order.
constexpr auto all_checks = std::to_array<Check>({{"wrong-data", checks::wrong_data},
                                                  {"broken-backend", checks::broken_backends},
                                                  {"missing-gpu", checks::missing_gpus},
                                                  {"error-counter", checks::error_counters},
                                                  {"failed-rows", checks::failed_rows},
                                                  {"incomplete", checks::incomplete},
                                                  {"link", checks::links},
                                                  {"far-memory", checks::far_memory},
                                                  {"throttled", checks::throttling},
                                                  {"other-process", checks::other_processes},
                                                  {"low-bandwidth", checks::low_bandwidth},
                                                  {"slow-direction", checks::slow_direction},
                                                  {"slow-gpu", checks::slow_gpu},
                                                  {"slow-pair", checks::slow_pair},
                                                  {"trend", checks::trends},
                                                  {"implausible", checks::implausible},
                                                  {"noise", checks::noise},
                                                  {"ranks", checks::ranks},
                                                  {"contention", checks::contention},
                                                  {"few-cpus", checks::few_cpus},
                                                  {"transfer-size", checks::transfer_size},
                                                  {"library-gain", checks::library_gain},
                                                  {"graph-gain", checks::graph_gain}});

Finding from_json(const Json& json) {
  const auto text = [&](const char* key) { return plain(json.value(key, Json())); };
  return {.level = find_named<Gravity>(text("level")).value_or(Gravity::note),
          .device = text("device"),
          .message = text("message"),
          .advice = text("advice"),
          .evidence = json.value("evidence", Json::object()),
          .check = text("check")};
}

}  // namespace

std::string checks::name_of(const Info& info) {
  return info.pci_address.empty() ? info.id() : fmt::format("{} ({})", info.id(), info.pci_address);
}

std::string checks::figure_of(const Row& row) {
  return fmt::format("{} {}", format_figure(row.figure.value), row.unit);
}

std::vector<Finding> find_all(const measure::Results& results) {
  std::vector<Finding> found;
  for (const Json& saved : results.findings) {
    if (Finding finding = from_json(saved);
        std::ranges::count(all_checks, finding.check, &Check::name) == 0) {
      found.push_back(std::move(finding));
    }
  }
  for (const Check& check : all_checks) {
    const std::size_t earlier = found.size();
    check.run(results, found);
    for (Finding& finding : std::span(found).subspan(earlier)) {
      finding.check = check.name;
    }
  }
  std::ranges::stable_sort(found, std::greater{}, &Finding::level);
  return found;
}

Gravity gravest_of(const std::vector<Finding>& findings) {
  return findings.empty() ? Gravity::note : findings.front().level;
}

std::string verdict_of(const std::vector<Finding>& findings) {
  return gravest_of(findings) == Gravity::note ? "pass" : name_of(gravest_of(findings));
}

std::string summary_of(const std::vector<Finding>& findings, const measure::Results& results) {
  std::vector<std::string> counts;
  for (const auto& [level, noun] :
       {std::pair{Gravity::fail, "fault"}, {Gravity::warn, "warning"}}) {
    if (const auto count = std::ranges::count(findings, level, &Finding::level)) {
      counts.push_back(counted(count, noun));
    }
  }
  const std::string verified =
      counted(std::ranges::count(results.rows, true, &measure::Row::verified), "verified figure");
  if (counts.empty() && std::ranges::none_of(results.rows, &measure::Row::verified)) {
    return "Nothing was measured.";
  }
  return counts.empty() ? fmt::format("Nothing was found wrong in {}.", verified)
                        : fmt::format("{}, with {}.", fmt::join(counts, " and "), verified);
}

bool repeats_advice(const std::vector<Finding>& findings,
                    std::vector<Finding>::const_iterator finding) {
  return finding + 1 != findings.end() && finding[1].advice == finding->advice;
}

Json to_json(const std::vector<Finding>& findings) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"level", name_of(finding.level)},
                    {"check", or_null(finding.check)},
                    {"device", or_null(finding.device)},
                    {"message", finding.message},
                    {"advice", or_null(finding.advice)},
                    {"evidence", finding.evidence}});
  }
  return list;
}

std::string findings_table(const measure::Results& results) {
  const std::vector<Finding> findings = find_all(results);
  std::string text =
      wrap("", fmt::format("Verdict: {}. {}", verdict_of(findings), summary_of(findings, results)));
  for (auto finding = findings.begin(); finding != findings.end(); ++finding) {
    text += wrap(fmt::format("  {}: ", name_of(finding->level)), finding->message);
    text += finding->advice.empty() || repeats_advice(findings, finding)
                ? ""
                : wrap("     -> ", finding->advice);
  }
  return text;
}

}  // namespace linerate::report
