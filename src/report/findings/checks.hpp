#pragma once

#include <string>
#include <vector>

#include "report/findings/findings.hpp"

// A check adds what it finds. It claims nothing that the results do not show: a cause that they
// only suggest belongs in the advice. Its limits are in `thresholds.hpp`.

namespace linerate::report::checks {

using device::Info;
using measure::Json;
using measure::Results;
using measure::Row;
using Findings = std::vector<Finding>;

/// "cuda:0 (0000:17:00.0)".
std::string name_of(const Info& info);

/// "47.1 GB/s".
std::string figure_of(const Row& row);

// run.cpp: whether the run itself went well.
void wrong_data(const Results& results, Findings& found);
void failed_rows(const Results& results, Findings& found);
void incomplete(const Results& results, Findings& found);
void noise(const Results& results, Findings& found);
void implausible(const Results& results, Findings& found);
void ranks(const Results& results, Findings& found);
void trends(const Results& results, Findings& found);

// machine.cpp: what the drivers and the system say.
void broken_backends(const Results& results, Findings& found);
void missing_gpus(const Results& results, Findings& found);
void links(const Results& results, Findings& found);
void far_memory(const Results& results, Findings& found);
void throttling(const Results& results, Findings& found);
void error_counters(const Results& results, Findings& found);
void other_processes(const Results& results, Findings& found);

// speed.cpp: figures beside their limits and their twins.
void low_bandwidth(const Results& results, Findings& found);
void slow_direction(const Results& results, Findings& found);
void slow_gpu(const Results& results, Findings& found);
void slow_pair(const Results& results, Findings& found);
void contention(const Results& results, Findings& found);

// advice.cpp: how to get more from a healthy machine.
void few_cpus(const Results& results, Findings& found);
void transfer_size(const Results& results, Findings& found);
void library_gain(const Results& results, Findings& found);
void graph_gain(const Results& results, Findings& found);

}  // namespace linerate::report::checks
