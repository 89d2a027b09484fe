#include "cli/rounds.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "cli/progress.hpp"
#include "cli/watch.hpp"
#include "measure/soak.hpp"

namespace linerate::cli {
namespace {

using device::Info;

constexpr const char* not_tried = "not tried: ";

// Runs the cases of one request.
class Runner {
 public:
  Runner(Worker& worker, std::vector<Info>& seats, const measure::Benchmark& benchmark)
      : worker_(worker), seats_(seats), benchmark_(benchmark) {}

  std::vector<measure::Row> run(const measure::Case& asked) {
    // A method that always hangs would otherwise cost the whole timeout for each of its rows.
    constexpr int most_hangs_in_a_row = 3;
    int& hangs = hangs_[{asked.method, {asked.seats.begin(), asked.seats.end()}}];
    const std::string obstacle =
        hangs == most_hangs_in_a_row
            ? fmt::format("this method timed out {} times in a row", most_hangs_in_a_row)
            : open_seats(asked.seats);
    if (!obstacle.empty()) {
      return measure::unmeasured_rows(benchmark_, asked, measure::Status::failed,
                                      not_tried + obstacle);
    }
    std::vector<measure::Row> rows = worker_.run(benchmark_, asked);
    hangs = worker_.timed_out() ? hangs + 1 : 0;
    return rows;
  }

 private:
  // Opens what a new worker lacks, or says why it cannot.
  std::string open_seats(const std::vector<std::size_t>& seats) {
    for (const std::size_t seat : seats) {
      Info& info = seats_[seat];
      if (!worker_.has_open(seat)) {
        info = worker_.open(seat, info);
      }
      if (!info.problem.empty()) {
        return fmt::format("{} could not be opened: {}",
                           seats.size() > 1 ? info.id() : "the device", info.problem);
      }
    }
    return "";
  }

  Worker& worker_;
  std::vector<Info>& seats_;
  const measure::Benchmark& benchmark_;
  std::map<std::pair<std::string, std::set<std::size_t>>, int> hangs_;  // By method and seats.
};

class Rounds {
 public:
  Rounds(Worker& worker, const Plan& plan, std::vector<Info> seats, measure::Results& results)
      : worker_(worker),
        plan_(plan),
        seats_(std::move(seats)),
        results_(results),
        watch_(worker, results.devices) {}

  void run() {
    do {
      tried_any_ = false;
      for (const Request& request : plan_.requests) {
        run_request(request);
      }
      ++round_;
    } while (plan_.duration && tried_any_ && !is_over());
    watch_.look_at_all();
  }

  void hand_over_rows() {
    if (plan_.duration) {
      results_.rows = soak_.rows(plan_.rule.precision);
    }
    for (const Request& request : plan_.requests) {
      measure::add_shares_of_copy(*request.benchmark, results_.rows);
    }
  }

 private:
  [[nodiscard]] Seconds elapsed() const { return Clock::now() - start_; }
  // Every row is measured at least once.
  [[nodiscard]] bool is_over() const { return round_ > 0 && elapsed() >= plan_.duration; }

  void run_request(const Request& request) {
    const std::vector<measure::Case> cases = request.cases_for(seats_);
    const Progress progress;
    Runner runner(worker_, seats_, *request.benchmark);
    for (std::size_t index = 0; index < cases.size() && !is_over(); ++index) {
      const measure::Case& asked = cases[index];
      progress.show(asked, index + 1, cases.size(),
                    plan_.duration ? std::optional(*plan_.duration - elapsed()) : std::nullopt);
      for (measure::Row& row : runner.run(asked)) {
        tried_any_ = tried_any_ ||
                     (row.status != measure::Status::skipped && !row.reason.starts_with(not_tried));
        plan_.duration ? soak_.add(std::move(row), elapsed())
                       : results_.rows.push_back(std::move(row));
      }
      // Right after its work, a GPU's clocks are still those that it had under load.
      if (!request.benchmark->spans_devices() &&
          (index + 1 == cases.size() || cases[index + 1].device != asked.device)) {
        watch_.look_at(asked.device);
      }
    }
  }

  Worker& worker_;
  const Plan& plan_;
  std::vector<Info> seats_;
  measure::Results& results_;
  Watch watch_;
  measure::Soak soak_;
  Clock::time_point start_ = Clock::now();
  std::uint64_t round_ = 0;
  bool tried_any_ = false;
};

}  // namespace

void run_plan(Worker& worker, const Plan& plan, std::vector<Info> seats,
              measure::Results& results) {
  Rounds rounds(worker, plan, std::move(seats), results);
  try {
    rounds.run();
  } catch (const Interrupted&) {
    rounds.hand_over_rows();
    throw;
  }
  rounds.hand_over_rows();
}

}  // namespace linerate::cli
