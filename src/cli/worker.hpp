#pragma once

#include <optional>
#include <set>
#include <vector>

#include "cli/child.hpp"
#include "cli/plan.hpp"
#include "measure/topology.hpp"

namespace linerate::cli {

/// All work with drivers, done in a process that is replaced when it hangs, crashes or fails a row:
/// neither a stuck call nor a poisoned context can be mended from inside.
/// Trouble comes back as a `problem` or a failed row. Only `Interrupted` is thrown.
class Worker {
 public:
  Worker(const Plan& plan, const measure::Topology& topology, const Interrupts& interrupts)
      : plan_(plan), topology_(topology), interrupts_(interrupts) {}

  device::Census discover(Backend backend);
  /// Opens the device in place of whatever had that seat, and gives it with all that is then known.
  device::Info open(std::size_t seat, device::Info info);
  /// Whether `open` has succeeded in the present process.
  [[nodiscard]] bool has_open(std::size_t seat) const { return open_seats_.contains(seat); }
  /// The case's seats must be open.
  std::vector<measure::Row> run(const measure::Benchmark& benchmark, const measure::Case& asked);
  /// Its state now. Nothing if it does not tell.
  std::optional<device::Health> read_health(const device::Info& info);
  /// Whether the last request ran into the timeout.
  [[nodiscard]] bool timed_out() const { return timed_out_; }

 private:
  measure::Json ask(const measure::Json& request, Seconds timeout);
  void discard();

  const Plan& plan_;
  const measure::Topology& topology_;
  const Interrupts& interrupts_;
  std::optional<Child> child_;
  std::set<std::size_t> open_seats_;
  std::uint64_t memory_at_start_ = 0;
  bool timed_out_ = false;
};

}  // namespace linerate::cli
