#include "report/html/markup.hpp"

#include "report/json.hpp"

namespace linerate::report::html {

std::string escape(std::string_view text) {
  std::string safe;
  for (const char c : valid_utf8(text)) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(c));
    } else {
      safe += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return safe;
}

// Entities mean nothing within a script, which only a "<" can end.
Markup data_block(const Json& data) {
  Markup block{R"(<script type="application/json">)"};
  for (const char c : dump(data, -1)) {
    block.text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  }
  return block += {"</script>"};
}

Markup table(const std::vector<std::string>& titles, const std::vector<Line>& lines) {
  Markup head;
  for (const std::string& title : titles) {
    head += markup("<th>{}</th>", title);
  }
  Markup body;
  for (const Line& line : lines) {
    Markup cells;
    for (const std::string& cell : line.cells) {
      cells += markup("<td>{}</td>", cell);
    }
    body += markup("<tr class=\"{}\">{}</tr>\n", line.style, cells);
  }
  return lines.empty()
             ? Markup{}
             : markup("<div class=\"wide\"><table><tr>{}</tr>\n{}</table></div>\n", head, body);
}

Markup folded(const std::string& title, const Markup& content, bool open) {
  return content.text.empty() ? content
                              : markup("<details{}><summary>{}</summary>\n{}</details>\n",
                                       open ? " open" : "", title, content);
}

}  // namespace linerate::report::html
