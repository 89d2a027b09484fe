#include "report/prometheus.hpp"

#include <algorithm>
#include <cctype>
#include <ctime>
#include <map>
#include <set>

#include <fmt/format.h>

#include "report/findings/findings.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"
#include "report/names.hpp"

namespace linerate::report {
namespace {

using MetricLabels = std::map<std::string, std::string>;

std::string quoted(const std::string& value) {
  std::string text = "\"";
  for (const char c : valid_utf8(value)) {
    text += c == '\\' || c == '"' || c == '\n' ? "\\" : "";
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

// Each family stands together under one heading, and a collector refuses a series that repeats.
class Gauges {
 public:
  explicit Gauges(std::string host) : host_(std::move(host)) {}

  void add(const std::string& name, const char* help, MetricLabels labels, double value) {
    labels["host"] = host_;
    std::vector<std::string> pairs;
    for (const auto& [key, text] : labels) {
      if (!text.empty()) {
        pairs.push_back(key + '=' + quoted(text));
      }
    }
    std::string& family = families_[name];
    if (family.empty()) {
      family = fmt::format("# HELP linerate_{0} {1}\n# TYPE linerate_{0} gauge\n", name, help);
    }
    const auto [series, is_new] =
        series_.insert(fmt::format("linerate_{}{{{}}}", name, fmt::join(pairs, ",")));
    family += is_new ? fmt::format("{} {}\n", *series, value) : "";
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const auto& [name, family] : families_) {
      text += family;
    }
    return text;
  }

 private:
  std::string host_;
  std::map<std::string, std::string> families_;
  std::set<std::string> series_;
};

MetricLabels labels_of(const measure::Row& row) {
  MetricLabels labels;
  for (const auto& [key, value] : row.id.params.items()) {
    std::string name = key;
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    const bool is_valid = !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0;
    labels[is_valid ? name : "param_" + name] =
        value.is_number() ? fmt::to_string(value.get<double>()) : plain(value);
  }
  labels["benchmark"] = row.id.benchmark;
  labels["method"] = row.id.method;
  labels["device"] = row.id.device;
  return labels;
}

void add_row(Gauges& gauges, const measure::Row& row, MetricLabels labels) {
  if (row.status != measure::Status::skipped) {
    gauges.add("row_failed", "Whether the row failed. Skipped rows are left out.", labels,
               row.is_ok() && row.verified ? 0 : 1);
  }
  const double value = row.figure.value;
  if (row.is_ok() && row.unit == "GB/s") {
    labels["counts"] = row.counts;
    gauges.add("bandwidth_bytes_per_second", "The median, counted as the label says.", labels,
               1e9 * value);
    if (row.figure.limit) {
      gauges.add("limit_bytes_per_second", "The hardware's limit for that bandwidth.", labels,
                 1e9 * *row.figure.limit);
    }
  } else if (row.is_ok() && row.unit == "ns") {
    gauges.add("latency_seconds", "The median time of one load.", labels, value / 1e9);
  } else if (row.is_ok() && row.unit == "M/s") {
    labels["counts"] = row.counts;
    gauges.add("dispatches_per_second", "The median rate of children that ran.", labels,
               1e6 * value);
  }
}

void add_device(Gauges& gauges, const device::Info& info, const MetricLabels& run) {
  MetricLabels labels = run;
  labels["device"] = info.id();
  if (info.link.kind == device::LinkKind::pcie) {
    gauges.add("pcie_generation", "As trained, under load.", labels, info.link.generation);
    gauges.add("pcie_lanes", "As trained, under load.", labels, info.link.width);
  }
  labels.insert({{"name", info.name},
                 {"uuid", info.uuid},
                 {"pci_address", info.pci_address},
                 {"driver", info.driver}});
  gauges.add("device_info", "Always 1. Its labels describe the device.", labels, 1);
}

void add_findings(Gauges& gauges, const measure::Results& results, const MetricLabels& run) {
  const std::vector<Finding> findings = find_all(results);
  gauges.add("verdict", "0 for pass, 1 for warn, 2 for fail.", run,
             static_cast<double>(gravest_of(findings)));
  for (const Finding& finding : findings) {
    MetricLabels labels = run;
    labels.insert(
        {{"level", name_of(finding.level)}, {"check", finding.check}, {"device", finding.device}});
    gauges.add("finding", "Always 1, for each check that found something.", labels, 1);
  }
}

}  // namespace

std::string prometheus(const measure::Results& results) {
  Gauges gauges(results.host_name());
  // The collector joins the files of all ranks on a host.
  const MetricLabels run{{"rank", results.share ? std::to_string(results.share->rank) : ""}};
  for (const measure::Row& row : results.rows) {
    MetricLabels labels = labels_of(row);
    labels.insert(run.begin(), run.end());
    add_row(gauges, row, std::move(labels));
  }
  for (const device::Info& info : results.devices) {
    add_device(gauges, info, run);
  }
  if (!results.lists_devices()) {
    add_findings(gauges, results, run);
  }
  gauges.add("run_complete", "0 if the run was interrupted.", run, results.complete ? 1 : 0);
  if (std::tm start{};
      strptime(plain(results.host.value("time", Json())).c_str(), "%FT%TZ", &start) != nullptr) {
    gauges.add("run_start_time_seconds", "When the run began, in Unix time.", run,
               static_cast<double>(timegm(&start)));
  }
  return gauges.text();
}

}  // namespace linerate::report
