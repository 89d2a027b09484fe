#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "measure/result.hpp"

// Plain text for a terminal or a bug report: within 100 columns, with no control characters.

namespace linerate::report {

inline constexpr std::size_t page_width = 100;

/// A JSON value as text, without quotes. Null is empty, and an array is a comma list.
std::string plain(const measure::Json& value);

/// With a blank for each control character.
std::string printable(std::string text);

/// `text` after `lead`, broken into lines that hang beneath the end of `lead`.
std::string wrap(std::string_view lead, std::string_view text);

/// Aligned columns: first those that name a line, then those that hold its figures.
class Grid {
 public:
  struct Line {
    std::vector<std::string> labels;
    std::vector<std::string> figures;
    std::string remark;  ///< After the labels if there are no figures, else on the next line.
  };

  Grid(std::vector<std::string> label_titles, std::vector<std::string> figure_titles);

  void add(Line line);

  /// If the columns are too wide for the page, the first labels become headings.
  [[nodiscard]] std::string render() const;

 private:
  std::vector<Line> lines_;  // The first holds the titles.
};

}  // namespace linerate::report
