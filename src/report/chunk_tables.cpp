#include "report/chunk_tables.hpp"

#include <utility>

#include "report/labels.hpp"
#include "report/sweeps.hpp"

namespace linerate::report {

std::string best_chunk_table(const std::vector<measure::Row>& rows) {
  std::vector<std::pair<Labels, Grid::Line>> lines;
  for (const Sweep& sweep : summarise_sweeps(rows, "chunk_bytes")) {
    lines.emplace_back(
        labels_of(sweep.id),
        Grid::Line{.figures = {format_size(sweep.peak_bytes), format_figure(sweep.peak),
                               format_size(sweep.near_peak_bytes)}});
  }
  return lines.empty()
             ? ""
             : "\n" + render(lines, {"best chunk size", rows.front().unit, near_peak_title()});
}

std::string chunk_sample_tables(const std::vector<measure::Row>& rows) {
  const std::vector<std::string> fields{"pass",       "chunk",  "bytes",
                                        "staging_ns", "dma_ns", "kernel_ns"};
  std::string text;
  for (const measure::Row& row : rows) {
    if (const measure::Json& samples = row.extra(measure::chunk_samples_field);
        samples.is_array()) {
      Grid grid({}, fields);
      for (const measure::Json& sample : samples) {
        Grid::Line line;
        for (const std::string& field : fields) {
          line.figures.push_back(sample.contains(field) ? plain(sample[field]) : "-");
        }
        grid.add(std::move(line));
      }
      text += "\n" + wrap("  ", in_one_line(labels_of(row.id)) + ":") + grid.render();
    }
  }
  return text;
}

}  // namespace linerate::report
