#include "cli/quantities.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "cli/exit.hpp"
#include "cli/words.hpp"

namespace linerate::cli {
namespace {

struct Quantity {
  long double number;  // Holds every 64-bit integer exactly.
  bool has_point;
  std::string unit;
};

// Digits with at most one point, then the rest. No sign, exponent, "inf" or "nan".
std::optional<Quantity> read_quantity(const std::string& text) {
  const std::string digits = text.substr(0, text.find_first_not_of("0123456789."));
  long double number = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, number, std::chars_format::fixed);
  if (error != std::errc{} || end != last) {
    return std::nullopt;
  }
  return Quantity{number, digits.find('.') != std::string::npos,
                  normalise(text.substr(digits.size()))};
}

std::optional<long double> bytes_in(std::string_view unit) {
  if (unit == "b" || unit == "byte" || unit == "bytes") {
    return 1;
  }
  const std::size_t prefix = std::string_view("kmgtp").find(unit.front());
  const std::string_view rest = unit.substr(1);
  if (prefix == std::string_view::npos ||
      !(rest.empty() || rest == "b" || rest == "i" || rest == "ib")) {
    return std::nullopt;
  }
  return std::round(std::pow(rest == "b" ? 1000.0L : 1024.0L, static_cast<int>(prefix) + 1));
}

// A number without a unit counts in `bare_unit`.
std::optional<long double> read_size(const std::string& text, long double bare_unit) {
  if (text.starts_with("0x")) {
    std::uint64_t bytes = 0;
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data() + 2, last, bytes, 16);
    return error == std::errc{} && end == last ? std::optional(bare_unit * bytes) : std::nullopt;
  }
  const auto quantity = read_quantity(text);
  if (!quantity) {
    return std::nullopt;
  }
  const auto unit = quantity->unit.empty() ? bare_unit : bytes_in(quantity->unit);
  // Without a unit, "1.024" is either a fraction of a byte or a thousands separator.
  if (!unit || (quantity->has_point && *unit == 1)) {
    return std::nullopt;
  }
  return std::round(quantity->number * *unit);
}

std::optional<long double> read_item(std::string_view text, long double bare_unit = 1) {
  const std::string clean = normalise(text);
  if (clean.size() > 1 && clean[0] == '0' && clean[1] >= '0' && clean[1] <= '9') {
    throw UsageError(fmt::format(
        "'{}' starts with a zero; commas separate items, so write 1,024 as 1024 or 1k", text));
  }
  return read_size(clean, bare_unit);
}

std::uint64_t checked_size(std::string_view text, long double bare_unit) {
  const auto bytes = read_item(text, bare_unit);
  if (!bytes) {
    throw UsageError(fmt::format(
        "'{}' is not a size; write {}", text,
        bare_unit == 1 ? "whole bytes or a unit, as in 4096, 0x1000, 4k, 4KiB or 1.5GB"
                       : "one number of MiB, or one with a unit, as in 256, 512k or 1.5GB"));
  }
  if (*bytes < 1 || *bytes > largest_size) {
    throw UsageError(fmt::format("'{}' is out of range; a size is from 1 byte to {}", text,
                                 format_amount(largest_size)));
  }
  return static_cast<std::uint64_t>(*bytes);
}

}  // namespace

std::uint64_t parse_size(std::string_view text) { return checked_size(text, 1); }

std::uint64_t parse_size_in_mebibytes(std::string_view text) { return checked_size(text, MiB); }

std::uint64_t parse_count(std::string_view text) {
  const auto count = read_item(text);
  const auto quantity = read_quantity(normalise(text));
  // "4B" could be bytes or billions.
  if (!count || (quantity && quantity->unit.starts_with('b'))) {
    throw UsageError(
        fmt::format("'{}' is not a count; write a whole number, as in 4096, 0x1000 or 4k", text));
  }
  if (*count < 1 || *count > largest_size) {
    throw UsageError(
        fmt::format("'{}' is out of range; a count is from 1 to {}", text, largest_size));
  }
  return static_cast<std::uint64_t>(*count);
}

Seconds parse_duration(std::string_view text) {
  static const std::map<std::string, double> units{{"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3},
                                                   {"", 1},      {"s", 1},     {"sec", 1},
                                                   {"m", 60},    {"min", 60},  {"h", 3600}};
  constexpr std::chrono::hours longest(1000);
  const auto quantity = read_quantity(normalise(text));
  if (!quantity || !units.contains(quantity->unit)) {
    throw UsageError(
        fmt::format("'{}' is not a time; write it as in 500us, 100ms, 1.5s or 2m", text));
  }
  const long double seconds = quantity->number * units.at(quantity->unit);
  if (seconds < 1e-9L || seconds > Seconds(longest).count()) {
    throw UsageError(fmt::format("'{}' is out of range; a time is above zero and at most {}h", text,
                                 longest.count()));
  }
  // Whole nanoseconds, so that 100ms and 0.1s are the same param.
  return Seconds(static_cast<double>(std::round(seconds * 1e9L)) / 1e9);
}

double parse_percentage(std::string_view text) {
  const auto quantity = read_quantity(normalise(text));
  if (!quantity || (quantity->unit != "%" && !quantity->unit.empty()) || quantity->number <= 0 ||
      quantity->number > 100) {
    throw UsageError(
        fmt::format("'{}' is not a percentage above 0 and up to 100; write it as in 0.5%", text));
  }
  const auto percent = static_cast<double>(quantity->number);
  if (quantity->unit.empty() && percent < 1) {
    throw UsageError(fmt::format("'{}' could mean {:g}% or {:g}%; write the % sign", text, percent,
                                 100 * percent));
  }
  return percent / 100;
}

}  // namespace linerate::cli
