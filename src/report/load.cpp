#include "report/load.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "host/units.hpp"
#include "report/json.hpp"

namespace linerate::report {
namespace {

constexpr std::uint64_t largest_file = 256 * MiB;
constexpr std::size_t deepest_nesting = 64;
constexpr int most_fields = 1000;
constexpr const char* not_ours = "it is not a linerate result file, which is JSON in UTF-8";

void check_size(std::uint64_t bytes) {
  if (bytes > largest_file) {
    throw InvalidArgument("it is larger than " + format_size(largest_file));
  }
}

// In blocks, since the file may be a pipe, which has no size.
std::string read_text(const std::filesystem::path& file) {
  std::error_code no_size;
  const std::uint64_t size = std::filesystem::file_size(file, no_size);
  check_size(no_size ? 0 : size);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rb"),
                                                               std::fclose);
  std::string text;
  std::string block(64 * KiB, '\0');
  while (stream && std::feof(stream.get()) == 0 && std::ferror(stream.get()) == 0) {
    text.append(block, 0, std::fread(block.data(), 1, block.size(), stream.get()));
    check_size(text.size());
  }
  if (!stream || std::ferror(stream.get()) != 0) {
    throw InvalidArgument(std::generic_category().message(errno));
  }
  return text;
}

struct Shape {
  std::size_t depth = 0;
  int fields = 0;     // Of its largest object.
  bool open = false;  // At its end.
};

Shape shape_of(std::string_view text) {
  Shape shape;
  std::vector<int> fields{0};  // Of each level that is open.
  bool quoted = false;
  for (std::size_t at = 0; at < text.size() && shape.depth <= deepest_nesting; ++at) {
    const char c = text[at];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      at += c == '\\' ? 1 : 0;
    } else if (c == ':') {
      shape.fields = std::max(shape.fields, ++fields.back());
    } else if ((c == ']' || c == '}') && fields.size() > 1) {
      fields.pop_back();
    } else if (c == '[' || c == '{') {
      shape.depth = std::max(shape.depth, fields.size());
      fields.push_back(0);
    }
  }
  shape.open = fields.size() > 1;
  return shape;
}

// What would make parsing slow or deep is refused on the text: building JSON recurses, and an
// object that keeps its order takes quadratic time. The parser's own callback would be quadratic in
// rows.
void check_shape(std::string_view text) {
  const std::size_t start = text.find_first_not_of("\xef\xbb\xbf \t\r\n");
  if (start == std::string_view::npos || text.find_first_of("{[") != start) {
    throw InvalidArgument(start == std::string_view::npos ? "it is empty" : not_ours);
  }
  const Shape shape = shape_of(text);
  if (shape.depth > deepest_nesting) {
    throw InvalidArgument(fmt::format("it is nested more than {} levels deep", deepest_nesting));
  }
  if (shape.open) {
    throw InvalidArgument("it is truncated: its JSON is still open where the file ends");
  }
  if (text.find("\"linerate\"") == std::string_view::npos) {
    throw InvalidArgument(not_ours);
  }
  if (shape.fields > most_fields) {
    throw InvalidArgument(fmt::format("an object in it has more than {} fields", most_fields));
  }
}

}  // namespace

measure::Results load(const std::filesystem::path& file) {
  const auto refusal = [&](std::string_view cause) {
    return InvalidArgument(fmt::format("cannot read '{}': {}", file.string(), cause));
  };
  try {
    const std::string text = read_text(file);
    check_shape(text);
    return results_from_json(Json::parse(text));
  } catch (const Json::exception& error) {
    throw refusal("it is not a whole linerate result in UTF-8 JSON: " + cause_of(error));
  } catch (const InvalidArgument& error) {
    throw refusal(error.what());
  }
}

}  // namespace linerate::report
