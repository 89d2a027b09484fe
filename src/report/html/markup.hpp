#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <fmt/core.h>

#include "measure/result.hpp"

namespace linerate::report::html {

/// Text that is safe to put into a page. Anything else is escaped on its way in, so the name of a
/// host or device cannot become markup by an oversight.
struct Markup {
  std::string text;

  Markup& operator+=(const Markup& more) {
    text += more.text;
    return *this;
  }
};

/// For the content of an element, or an attribute in double quotes.
std::string escape(std::string_view text);

template <class Value>
auto escaped(const Value& value) {
  if constexpr (std::is_same_v<Value, Markup>) {
    return value.text;
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return escape(value);
  }
}

/// `pattern` is trusted, and the values are not.
template <class... Values>
Markup markup(fmt::format_string<decltype(escaped(std::declval<Values>()))...> pattern,
              const Values&... values) {
  return {fmt::format(pattern, escaped(values)...)};
}

/// An element that holds data for the page's script.
Markup data_block(const measure::Json& data);

/// A line of a table.
struct Line {
  std::string style;  ///< Its class.
  std::vector<std::string> cells;
};

Markup table(const std::vector<std::string>& titles, const std::vector<Line>& lines);

/// A part that opens on a click. Empty if `content` is.
Markup folded(const std::string& title, const Markup& content, bool open = false);

}  // namespace linerate::report::html
