#include "report/layout.hpp"

#include <algorithm>
#include <cctype>
#include <iomanip>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "report/json.hpp"

namespace linerate::report {
namespace {

constexpr std::string_view gap = "  ";
// A remark with less room than this starts on a line of its own.
constexpr std::size_t narrowest_remark = 36;

std::string end_line(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

struct Column {
  std::size_t width = 0;
  bool numeric = true;
};

std::vector<Column> columns_of(const std::vector<Grid::Line>& lines,
                               std::vector<std::string> Grid::Line::* cells) {
  std::vector<Column> columns((lines.front().*cells).size());
  for (const Grid::Line& line : lines) {
    for (std::size_t at = 0; at < (line.*cells).size(); ++at) {
      const std::string& cell = (line.*cells)[at];
      columns[at].width = std::max(columns[at].width, cell.size());
      const bool word = !cell.empty() && cell.find_first_of("0123456789-") != 0;
      columns[at].numeric = columns[at].numeric && (!word || &line == &lines.front());
    }
  }
  return columns;
}

std::size_t width_from(const std::vector<Column>& columns, std::size_t first) {
  std::size_t width = 0;
  for (std::size_t at = first; at < columns.size(); ++at) {
    width += gap.size() + columns[at].width;
  }
  return width;
}

std::string align(const std::vector<std::string>& cells, const std::vector<Column>& columns,
                  std::size_t first) {
  std::string text;
  for (std::size_t at = first; at < cells.size(); ++at) {
    const std::string padding(columns[at].width - cells[at].size(), ' ');
    text += columns[at].numeric ? fmt::format("{}{}{}", gap, padding, cells[at])
                                : fmt::format("{}{}{}", gap, cells[at], padding);
  }
  return printable(text);
}

}  // namespace

std::string plain(const Json& value) {
  if (value.is_array()) {
    std::vector<std::string> items(value.size());
    std::ranges::transform(value, items.begin(), plain);
    return fmt::format("{}", fmt::join(items, ","));
  }
  if (value.is_string()) {
    return value;
  }
  return value.is_null() ? "" : dump(value, -1);
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return text;
}

std::string wrap(std::string_view lead, std::string_view text) {
  const std::size_t indent = lead.size();
  std::string lines;
  std::string line = printable(std::string(lead));
  std::istringstream words(printable(std::string(text)));
  // A word that no line could hold is read in parts.
  const auto room =
      static_cast<int>(std::max(narrowest_remark, page_width - std::min(page_width, indent)));
  for (std::string word; words >> std::setw(room) >> word; line += word + ' ') {
    if (line.size() + word.size() > page_width && line.size() > indent) {
      lines += end_line(std::exchange(line, std::string(indent, ' ')));
    }
  }
  return lines + end_line(line);
}

Grid::Grid(std::vector<std::string> label_titles, std::vector<std::string> figure_titles)
    : lines_{{std::move(label_titles), std::move(figure_titles), ""}} {}

void Grid::add(Line line) { lines_.push_back(std::move(line)); }

std::string Grid::render() const {
  const std::vector<Column> labels = columns_of(lines_, &Line::labels);
  const std::vector<Column> figures = columns_of(lines_, &Line::figures);
  std::size_t lifted = 0;
  while (lifted < labels.size() &&
         width_from(labels, lifted) + width_from(figures, 0) > page_width) {
    ++lifted;
  }

  std::string text;
  std::string previous_heading;
  for (const Line& line : lines_) {
    std::string heading;
    for (std::size_t at = 0; at < lifted && &line != &lines_.front(); ++at) {
      heading += fmt::format("{}{} {}", at > 0 ? ", " : "", lines_[0].labels[at], line.labels[at]);
    }
    if (heading != std::exchange(previous_heading, heading)) {
      text += wrap(" ", heading + ":");
    }
    const std::string start = align(line.labels, labels, lifted);
    if (line.figures.empty() && start.size() + gap.size() + narrowest_remark <= page_width) {
      text += wrap(start + std::string(gap), line.remark);
    } else {
      text += end_line(start + align(line.figures, figures, 0));
      text += line.remark.empty() ? "" : wrap("      ", line.remark);
    }
  }
  return text;
}

}  // namespace linerate::report
