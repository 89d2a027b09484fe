// Most changes of bytes only break JSON's syntax, so most of these are to its values.

#include <algorithm>
#include <random>

#include "measure/result.hpp"

namespace {

using linerate::measure::Json;

std::vector<Json*> nodes_of(Json& document) {
  std::vector<Json*> nodes{&document};
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    if (nodes[at]->is_structured()) {
      for (Json& child : *nodes[at]) {
        nodes.push_back(&child);
      }
    }
  }
  return nodes;
}

void mutate(Json& document, std::minstd_rand& random) {
  static const Json odd = Json::parse(R"([null, true, 0, -1, 1, 0.5, 1e308, -1e308, 5e-324,
    4294967296, 18446744073709551615, "", "all", "cuda:7", "{}", "\u0000\n", [], {}, [1], [2, 1]])");
  const std::vector<Json*> nodes = nodes_of(document);
  Json& node = *nodes[random() % nodes.size()];
  const Json other = *nodes[random() % nodes.size()];
  const auto choice = random() % 4;
  if (choice == 0 && node.is_structured() && !node.empty()) {
    node.erase(std::next(node.begin(), static_cast<std::ptrdiff_t>(random() % node.size())));
  } else if (choice == 1 && node.is_array() && !node.empty()) {
    node.push_back(Json(node[random() % node.size()]));
  } else {
    node = choice == 2 ? other : odd[random() % odd.size()];
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  Json document = Json::parse(data, data + size, nullptr, false);
  if (document.is_discarded() || random() % 4 == 0) {
    return LLVMFuzzerMutate(data, size, most);
  }
  mutate(document, random);
  const std::string text = document.dump().substr(0, most);
  std::ranges::copy(text, data);
  return text.size();
}
// NOLINTEND(readability-identifier-naming)
