#pragma once

#include <map>
#include <string>
#include <vector>

#include "measure/result.hpp"

// Tables for rows of one benchmark and one unit, of which there is at least one.

namespace linerate::report {

using Rows = std::vector<measure::Row>;

/// A line for each row, and notes.
std::string figure_table(const Rows& rows);

/// A line for each sweep of sizes. Empty if there is none.
std::string sweep_table(const Rows& rows);

/// The rows with their device among the params, for a table that has several.
Rows labelled_by_device(Rows rows);

/// In the order of first appearance.
template <class Item, class Key>
std::vector<std::vector<Item>> group_by(const std::vector<Item>& items, const Key& key_of) {
  std::vector<std::vector<Item>> groups;
  std::map<std::string, std::size_t> positions;
  for (const Item& item : items) {
    const std::size_t position = positions.emplace(key_of(item), groups.size()).first->second;
    groups.resize(positions.size());
    groups[position].push_back(item);
  }
  return groups;
}

}  // namespace linerate::report
