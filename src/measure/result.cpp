#include "measure/result.hpp"

#include <algorithm>

namespace linerate::measure {
namespace {

const Json& field_or_null(const Json& object, const char* key) {
  static const Json null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

}  // namespace

const Json& Row::extra(const char* field) const { return field_or_null(figure.extras, field); }

const Json& Row::param(const char* name) const { return field_or_null(id.params, name); }

std::array<double, 2> Row::bounds() const {
  const double value = figure.value;
  const auto [low, high] = figure.interval.value_or(std::array{value, value});
  if (low <= value && value <= high) {
    return {low, high};
  }
  const double half_width = low > 0 && high > low ? (high - low) / (high + low) : 0;
  return {value * (1 - half_width), value * (1 + half_width)};
}

std::string Results::host_name() const {
  const Json& name = field_or_null(host, "name");
  return name.is_string() ? name.get<std::string>() : "";
}

const device::Info* Results::device(const std::string& id) const {
  const auto found = std::ranges::find(devices, id, &device::Info::id);
  return found != devices.end() ? &*found : nullptr;
}

}  // namespace linerate::measure
