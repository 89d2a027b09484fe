#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <type_traits>

#include "report/names.hpp"

// Plain structs as JSON, from one list of fields for writing and for reading. A struct takes part
// by a specialisation of `fields_of`, with a `field` for each member.

namespace linerate::report {

using measure::Json;

template <class Struct>
inline constexpr std::nullptr_t fields_of = nullptr;

template <class Struct, class Value>
constexpr auto field(const char* key, Value Struct::* member) {
  return std::pair(key, member);
}

template <class Value>
concept Described = !std::is_null_pointer_v<decltype(fields_of<Value>)>;

template <class Value>
concept Optional = std::same_as<Value, std::optional<typename Value::value_type>>;

/// A set or vector.
template <class Value>
concept List = !std::same_as<Value, std::string> && !requires { typename Value::mapped_type; } &&
               requires(Value list) { list.insert(list.end(), *list.begin()); };

/// Zero and empty text mean "not reported", and become null, unless they are in an optional or
/// a list.
template <class Value>
Json encode(const Value& value) {
  if constexpr (Described<Value>) {
    Json object = Json::object();
    std::apply(
        [&](auto... fields) { ((object[fields.first] = encode(value.*fields.second)), ...); },
        fields_of<Value>);
    return object;
  } else if constexpr (Optional<Value>) {
    if constexpr (Described<typename Value::value_type>) {
      return value ? encode(*value) : Json();
    } else {
      return measure::or_null(value);
    }
  } else if constexpr (List<Value>) {
    Json list = Json::array();
    for (const auto& item : value) {
      if constexpr (std::same_as<typename Value::value_type, std::string>) {
        list.push_back(item);
      } else {
        list.push_back(encode(item));
      }
    }
    return list;
  } else if constexpr (std::is_enum_v<Value>) {
    return name_of(value);
  } else {
    return !std::is_same_v<Value, bool> && value == Value{} ? Json() : Json(value);
  }
}

/// The JSON library would wrap a negative number round, and cut off one that is too large. Throws
/// `InvalidArgument`.
template <std::unsigned_integral Number>
Number whole_number(const Json& json) {
  const auto number = json.get<long double>();
  if (number < 0 || number > std::numeric_limits<Number>::max() || number != std::floor(number)) {
    throw InvalidArgument(fmt::format("it has {} where a whole number from 0 to {} belongs",
                                      json.dump(), std::numeric_limits<Number>::max()));
  }
  return static_cast<Number>(number);
}

template <class Value>
void decode(const Json& json, Value& value);

/// A field that is missing or null leaves `value` as it is.
template <class Value>
void decode_field(const Json& object, const char* key, Value& value) {
  if (const auto found = object.find(key); found != object.end() && !found->is_null()) {
    decode(*found, value);
  }
}

template <class Value>
void decode(const Json& json, Value& value) {
  if constexpr (Described<Value>) {
    std::apply(
        [&](auto... fields) { (decode_field(json, fields.first, value.*fields.second), ...); },
        fields_of<Value>);
  } else if constexpr (Optional<Value>) {
    decode(json, value.emplace());
  } else if constexpr (List<Value>) {
    using Item = Value::value_type;
    for (const Json& saved : json) {
      if constexpr (std::is_enum_v<Item>) {
        // A later release may know more of them, within the same schema.
        if (const auto item = find_named<Item>(saved.get<std::string>())) {
          value.insert(value.end(), *item);
        }
      } else {
        decode(saved, value.emplace_back());
      }
    }
  } else if constexpr (std::is_enum_v<Value>) {
    value = value_named<Value>(json.get<std::string>());
  } else if constexpr (std::unsigned_integral<Value> && !std::same_as<Value, bool>) {
    value = whole_number<Value>(json);
  } else {
    json.get_to(value);
  }
}

}  // namespace linerate::report
