#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "device/info.hpp"
#include "host/units.hpp"
#include "measure/result.hpp"
#include "measure/sampling.hpp"

namespace linerate::measure {

class Bench;
using Benches = std::span<Bench* const>;

/// A flag whose values each give a row, and the param that records the value.
struct Axis {
  enum class Kind : std::uint8_t {
    words,
    sizes,
    counts,
    doubling_to,      ///< The end of a sweep that doubles from 1 MiB.
    sizes_or_chunks,  ///< Gives the param with `_bytes` or with `_chunks` added to its name.
    durations,
    numa_nodes,
    transfer_specs,  ///< All of them are one value: a list of `TransferSpec`.
  };

  std::string flag;
  std::string aliases;  ///< Other spellings of the flag, as in "-t,--run".
  std::string param;
  Kind kind = Kind::words;
  std::string help;
  std::vector<std::string> words;  ///< The accepted values, if they are few.
  std::string standard;            ///< As a user would type it. If empty, the param is left out.
  std::string in_check_up;         ///< If it differs from `standard`.
  std::string instead_of;          ///< The flag whose default this one replaces.

  [[nodiscard]] bool takes_sweeps() const { return kind == Kind::sizes || kind == Kind::counts; }
};

/// What a case is planned for.
struct Setting {
  std::span<const device::Info> devices;  ///< One, unless the benchmark spans devices.
  bool check_up = false;
  std::set<std::string> named;  ///< The flags that were given, and not left to their defaults.
};

/// How to read a row's value.
struct Measure {
  std::string unit;
  std::string counts;
  std::string better = "higher";
};

/// A flag that stands in place of all axes, with many points and little time for each.
struct Preset {
  std::string flag;  ///< Empty if there is none.
  std::string help;
  std::vector<std::string> methods;  ///< Those that run unless others are named.
  std::vector<Json> (*points)(const device::Info&) = nullptr;
};

/// How much a case does, where its params decide that.
struct Extent {
  std::uint64_t chunks = 0;  ///< In one step.
  Seconds patience{};        ///< What the default timeout grows by.
  /// Why this combination of params means nothing. Its row is skipped; if all are, that is bad
  /// usage.
  std::string contradiction;
};

/// All that the command line and the harness know about a benchmark.
struct Benchmark {
  std::string name;
  std::string summary;
  Measure measure;
  std::map<std::string, Measure> measure_by_method;  ///< Where it differs.
  std::vector<Axis> axes;                            ///< Outermost first.
  Preset preset;
  std::vector<std::string> methods;
  /// Each method runs soon after the others on the same params. Otherwise the last axis varies
  /// fastest.
  bool methods_vary_fastest = false;
  /// The method that only copies the same bytes, if rows are to be shown as shares of it.
  std::string copy_method;
  Recording records;  ///< Whether it takes `--samples` and `--trace`.
  /// Its flags name devices by number, so it takes `--list`.
  bool numbers_devices = false;
  /// Some lose memory in it, so its worker is replaced once half of what was free has gone.
  bool drivers_leak = false;

  /// Whether a case is run when the user names no method.
  bool (*is_usual)(const Case&, const Setting&) = [](const Case&, const Setting&) { return true; };
  /// The cases that one combination of flags stands for, with the params that follow from the
  /// devices or the method. Those that are then alike run once. Throws `InvalidArgument`.
  std::vector<Case> (*complete)(Case, const Setting&) = [](Case asked, const Setting&) {
    return std::vector{std::move(asked)};
  };
  /// Throws `InvalidArgument` for params beyond a limit.
  Extent (*extent_of)(const Case&) = [](const Case&) { return Extent{}; };
  /// The rows that a case gives.
  std::vector<Case> (*rows_of)(const Case&) = [](const Case& asked) { return std::vector{asked}; };
  /// Gives a verified figure for each of those rows. `Unsupported` and `OutOfMemory` skip them;
  /// any other exception fails them.
  std::vector<Figure> (*run)(const Case&, Bench&) = nullptr;
  /// In its place, with a bench for each of the seats that `complete` gave the case.
  std::vector<Figure> (*run_across)(const Case&, Benches) = nullptr;

  [[nodiscard]] bool spans_devices() const { return run_across != nullptr; }
};

/// For `extent_of`: throws `InvalidArgument`, naming `what`, for a value above `most`.
void require_at_most(std::uint64_t value, std::uint64_t most, const std::string& what);

/// For `rows_of`: a row with each of those as its param `part`.
std::vector<Case> parts_of(const Case& asked, std::initializer_list<const char*> parts);

/// The rows of a case that gave no figures.
std::vector<Row> unmeasured_rows(const Benchmark& benchmark, const Case& asked, Status status,
                                 const std::string& reason);

/// Gives each of the benchmark's figures its `share_of_copy`, where `rows` has the copy with the
/// same device and params.
void add_shares_of_copy(const Benchmark& benchmark, std::span<Row> rows);

/// Runs a case. Skips and failures are rows too.
std::vector<Row> measure_rows(const Benchmark& benchmark, const Case& asked, Benches benches);

}  // namespace linerate::measure
