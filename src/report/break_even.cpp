#include "report/break_even.hpp"

#include <algorithm>
#include <utility>

#include "report/labels.hpp"

namespace linerate::report {

std::string break_even_table(const std::vector<measure::Row>& rows) {
  std::vector<const measure::Row*> best;
  for (const measure::Row& row : rows) {
    if (row.status != measure::Status::ok || row.extra("executed").is_null()) {
      continue;
    }
    const auto found =
        std::ranges::find(best, row.id.method, [](const auto* one) { return one->id.method; });
    if (found == best.end()) {
      best.push_back(&row);
    } else if (row.figure.value > (*found)->figure.value) {
      *found = &row;
    }
  }
  if (best.empty()) {
    return "";
  }
  std::vector<std::pair<Labels, Grid::Line>> lines;
  lines.reserve(best.size());
  for (const measure::Row* row : best) {
    lines.emplace_back(Labels{{"method", row->id.method}},
                       Grid::Line{.figures = {duration_text(row->extra("seconds"))}});
  }
  return "\n" +
         wrap("  ",
              "Overhead is more than half of the time for a task below this length, "
              "by each method's best row. Where tasks run side by side, "
              "a length is the whole device's time for each.") +
         render(lines, {"task length"});
}

}  // namespace linerate::report
