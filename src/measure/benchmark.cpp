#include "measure/benchmark.hpp"

#include <exception>
#include <map>
#include <utility>

#include <fmt/core.h>
#include <linerate/error.hpp>

namespace linerate::measure {

void require_at_most(std::uint64_t value, std::uint64_t most, const std::string& what) {
  if (value > most) {
    throw InvalidArgument(fmt::format("{} is {}, and at most {} is accepted", what, value, most));
  }
}

std::vector<Case> parts_of(const Case& asked, std::initializer_list<const char*> parts) {
  std::vector<Case> rows;
  for (const char* part : parts) {
    rows.emplace_back(asked).params["part"] = part;
  }
  return rows;
}

std::vector<Row> unmeasured_rows(const Benchmark& benchmark, const Case& asked, Status status,
                                 const std::string& reason) {
  const auto own = benchmark.measure_by_method.find(asked.method);
  const Measure& measure =
      own != benchmark.measure_by_method.end() ? own->second : benchmark.measure;
  std::vector<Row> rows;
  for (Case& id : benchmark.rows_of(asked)) {
    rows.push_back({.id = std::move(id),
                    .status = status,
                    .reason = reason,
                    .unit = measure.unit,
                    .counts = measure.counts,
                    .better = measure.better});
  }
  return rows;
}

void add_shares_of_copy(const Benchmark& benchmark, std::span<Row> rows) {
  if (benchmark.copy_method.empty()) {
    return;
  }
  const auto is_own = [&](const Row& row) {
    return row.is_ok() && row.id.benchmark == benchmark.name;
  };
  std::map<std::string, double> copies;
  for (const Row& row : rows) {
    if (is_own(row) && row.id.method == benchmark.copy_method) {
      copies[row.id.device + row.id.params.dump()] = row.figure.value;
    }
  }
  for (Row& row : rows) {
    if (const auto copy = copies.find(row.id.device + row.id.params.dump());
        is_own(row) && copy != copies.end()) {
      row.figure.extras["share_of_copy"] = row.figure.value / copy->second;
    }
  }
}

std::vector<Row> measure_rows(const Benchmark& benchmark, const Case& asked, Benches benches) {
  try {
    if (const std::string why = benchmark.extent_of(asked).contradiction; !why.empty()) {
      throw Unsupported(why);
    }
    const std::vector<Figure> figures = benchmark.spans_devices()
                                            ? benchmark.run_across(asked, benches)
                                            : benchmark.run(asked, *benches.front());
    std::vector<Row> rows = unmeasured_rows(benchmark, asked, Status::ok, "");
    for (std::size_t index = 0; index < rows.size(); ++index) {
      Row& row = rows[index];
      row.reason = figures.at(index).wrong;
      row.verified = row.reason.empty();
      row.status = row.verified ? Status::ok : Status::failed;
      row.figure = row.verified ? figures[index] : Figure{};
    }
    return rows;
  } catch (const Unsupported& error) {
    return unmeasured_rows(benchmark, asked, Status::skipped, error.what());
  } catch (const OutOfMemory& error) {
    return unmeasured_rows(benchmark, asked, Status::skipped, error.what());
  } catch (const std::exception& error) {
    return unmeasured_rows(benchmark, asked, Status::failed, error.what());
  }
}

}  // namespace linerate::measure
