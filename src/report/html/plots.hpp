#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "report/html/markup.hpp"

// The kinds of picture that a page has. Each is empty if it has nothing to show, and says so if it
// leaves some out. Only curves need the script.

namespace linerate::report::html {

struct Curves {
  struct Curve {
    std::string name;
    std::vector<std::array<double, 2>> points;
    std::size_t colour = 0;
    std::size_t run = 0;  ///< Chooses the dashes.
  };

  std::string title;
  std::string across;  ///< "bytes", "seconds", or the name of a count.
  std::string unit;
  bool logarithmic = false;
  std::optional<double> limit;
  std::vector<Curve> curves;
};

struct Bar {
  std::string label;
  double length = 0;
  double limit = 0;  ///< Drawn behind it.
  std::string text;
  std::size_t run = 0;  ///< Chooses the colour.
};

struct Range {
  std::string label;
  std::array<double, 5> values{};  ///< As in `Spread`. They are drawn as shares of the median.
  std::string text;
};

struct Cell {
  std::string line;
  std::string column;
  double value = 0;  ///< More is better. Cells far below the best are shaded.
  std::string text;
};

Markup plot(Curves curves);
Markup plot(const std::string& title, const std::vector<Bar>& bars);
Markup plot(const std::string& title, const std::vector<Range>& ranges);
Markup plot(const std::string& title, const std::vector<Cell>& cells);

}  // namespace linerate::report::html
