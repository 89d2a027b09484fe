#include "report/memory_table.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "host/units.hpp"
#include "report/json.hpp"
#include "report/labels.hpp"
#include "report/levels.hpp"
#include "report/matrix.hpp"

namespace linerate::report {
namespace {

using measure::Row;

// Sorts device memory first, and then by size.
std::pair<std::string, Json> place_of(const Row& row) {
  return {plain(row.id.params.value("memory", Json())), row.id.params.value("bytes", Json())};
}

std::string size_of(const Row& row) {
  const Json bytes = place_of(row).second;
  return is_size(bytes) ? format_size(bytes) : plain(bytes);
}

// Triad is a page or two short at most sizes, which is worth no word.
bool is_much_rounded(const Row& row) {
  const Json& used = row.extra("used_bytes");
  const Json asked = place_of(row).second;
  return is_size(used) && is_size(asked) && used.get<double>() < 0.7 * asked.get<double>();
}

std::string level_table(const std::vector<Level>& levels, const Rows& rows) {
  Grid grid({"level", "from", "to"}, {"latency ns", "read GB/s"});
  for (const Level& level : levels) {
    std::string read = "-";  // Of the largest size, since a smaller one may get help from within.
    for (const Row& row : rows) {
      const auto [memory, bytes] = place_of(row);
      if (row.id.method == "read" && row.status == measure::Status::ok && memory == "device" &&
          bytes >= level.from_bytes && bytes <= level.to_bytes) {
        read = format_figure(row.figure.value);
      }
    }
    grid.add({.labels = {level.name, format_size(level.from_bytes), format_size(level.to_bytes)},
              .figures = {format_figure(level.nanoseconds), read}});
  }
  return levels.empty() ? "" : "\n" + grid.render();
}

}  // namespace

std::string memory_table(Rows rows, const std::vector<device::Info>& devices) {
  const std::vector<Level> levels = find_levels(rows, devices);
  std::size_t width = 0;
  for (const Row& row : rows) {
    width = std::max(width, size_of(row).size());
  }
  const auto line_of = [&](const std::string& memory, const std::string& size) {
    return fmt::format("{:<6}  {:>{}}", memory, size, width);
  };
  Matrix matrix(line_of("memory", "size"));
  for (Row& row : rows) {
    matrix.add_column(row.id.method);
    row.figure.extras.erase("cache_resident");  // Here that is the point, and no warning.
  }
  std::ranges::stable_sort(rows, {}, place_of);
  for (const Row& row : rows) {
    matrix.set(line_of(place_of(row).first, size_of(row)), row.id.method, row);
  }
  for (const Row& row : rows) {
    if (row.status == measure::Status::ok && row.figure.limit) {
      matrix.set("last, of limit", row.id.method, share_of_limit_text(row));
    }
  }
  const char* rounding = std::ranges::any_of(rows, is_much_rounded)
                             ? "  Each array was rounded down to a multiple of 4 KiB.\n"
                             : "";
  return matrix.render() + matrix_notes(rows) + rounding + level_table(levels, rows);
}

}  // namespace linerate::report
