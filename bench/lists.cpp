#include "lists.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <span>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "host/units.hpp"

namespace linerate::bench {
namespace {

using Random = std::mt19937_64;
using Sizes = std::function<std::uint64_t(Random&, std::size_t index)>;

std::uint64_t log_uniform(Random& random, std::uint64_t low, std::uint64_t high) {
  std::uniform_real_distribution exponent(std::log2(low), std::log2(high));
  return static_cast<std::uint64_t>(std::exp2(exponent(random)));
}

Sizes all_of(std::uint64_t bytes) {
  return [=](Random&, std::size_t) { return bytes; };
}

Sizes up_to(std::uint64_t bytes) {
  return [=](Random& random, std::size_t) { return 1 + random() % bytes; };
}

struct Recipe {
  Sizes sizes;
  std::uint64_t most_bytes = 0;
  std::uint64_t most_blocks = 16 * MiB;
  std::uint64_t source_start = 0;
  std::uint64_t source_gap = 0;
  std::uint64_t gap = 0;  // After each destination.
  bool scatters = false;  // The destinations are shuffled, and the sources in order.
};

std::vector<Block> cook(const Recipe& recipe, std::uint64_t seed) {
  Random random(seed);
  std::vector<Block> blocks;
  for (std::uint64_t at = 0; blocks.size() < recipe.most_blocks;) {
    const std::uint64_t bytes = recipe.sizes(random, blocks.size());
    if (at + bytes > recipe.most_bytes) {
      break;
    }
    blocks.push_back({at, 0, bytes});
    at += bytes + recipe.gap;
  }
  std::vector<std::uint32_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  std::uint64_t at = recipe.source_start;
  for (const std::uint32_t index : order) {
    blocks[index].source = at;
    at += blocks[index].bytes + recipe.source_gap;
  }
  if (recipe.scatters) {
    std::vector<Block> by_source(blocks.size());
    std::ranges::transform(order, by_source.begin(), [&](auto index) { return blocks[index]; });
    return by_source;
  }
  return blocks;
}

class Draw {
 public:
  Draw(std::uint64_t seed, std::uint64_t bytes) : random_(seed), bytes_(bytes) {}

  void equal() {
    for (const std::uint64_t size : {64UL, 256UL, 1 * KiB, 4 * KiB, 64 * KiB, 2 * MiB}) {
      add(format_size(size), {all_of(size), bytes_});
    }
    for (const std::uint64_t low : {1 * KiB, 2 * KiB, 16 * KiB}) {
      const std::uint64_t size = log_uniform(random_, low, 2 * low) / 16 * 16;
      add(format_size(size), {all_of(size), bytes_});
    }
    for (const std::uint64_t low : {4 * KiB, 8 * KiB, 256 * KiB}) {
      const std::uint64_t size = log_uniform(random_, low, 2 * low) | 1U;
      add(format_size(size) + " odd", {all_of(size), bytes_});
    }
    add("4 KiB odd, gaps", {.sizes = all_of(4 * KiB),
                            .most_bytes = bytes_,
                            .source_start = 1 + 2 * (random_() % 8),
                            .gap = 1 + 2 * (random_() % 64)});
  }

  void mixed() {
    constexpr std::uint64_t many = 4 * MiB;
    for (const std::uint64_t low : {2, 8, 32, 128}) {
      const std::uint64_t size = log_uniform(random_, low, 4 * low);
      add(format_size(size), {all_of(size), bytes_, many});
      add(fmt::format("1 to {} B", 2 * size), {up_to(2 * size), bytes_, many});
    }
    for (const std::uint64_t high : {4 * KiB, 16 * MiB}) {
      add("log, to " + format_size(high),
          {[=](Random& random, std::size_t) { return log_uniform(random, 1, high); }, bytes_,
           many});
    }
    const std::uint64_t giant = log_uniform(random_, bytes_ / 16, bytes_ / 2);
    add("giant among tiny", {[=](Random& random, std::size_t index) {
                               return index == 1000 ? giant : 1 + random() % 64;
                             },
                             bytes_, MiB});
    const std::uint64_t row = 16 * log_uniform(random_, 2, 32);
    add(format_size(row) + " scattered",
        {.sizes = all_of(row), .most_bytes = bytes_, .most_blocks = many, .scatters = true});
    add(format_size(row) + " scattered, gaps", {.sizes = all_of(row),
                                                .most_bytes = bytes_,
                                                .most_blocks = many,
                                                .gap = 512,
                                                .scatters = true});
    for (const std::uint64_t low : {20, 400, 8000, 60000}) {
      const std::uint64_t size = log_uniform(random_, 16, 8 * KiB);
      add(fmt::format("short, 1 to {} B", size),
          {up_to(size), bytes_, log_uniform(random_, low, 2 * low)});
    }
  }

  void once() {
    add("4 KiB", {all_of(4 * KiB), bytes_, 10000});
    add("4 KiB scattered",
        {.sizes = all_of(4 * KiB), .most_bytes = bytes_, .most_blocks = 10000, .scatters = true});
    for (const std::uint64_t low : {17, 100, 1000}) {
      add("1 to 8192 B", {up_to(8 * KiB), bytes_, log_uniform(random_, low, 2 * low)});
    }
  }

  void link() {
    for (const auto& [from, to] : std::span(routes).subspan(1)) {
      for (const std::uint64_t size : {4 * KiB, 64UL, log_uniform(random_, 200, 1000),
                                       log_uniform(random_, 4 * KiB, 100 * KiB) | 1U}) {
        add(format_size(size), {all_of(size), bytes_ / 4}, from, to);
      }
      add("4 KiB, gaps",
          {.sizes = all_of(4 * KiB),
           .most_bytes = bytes_ / 2,
           .source_gap = 4 * KiB,
           .gap = 4 * KiB},
          from, to);
    }
  }

  void few() {
    for (const auto& [from, to] : routes) {
      for (const std::uint64_t count : {1, 2, 4, 5, 10}) {
        for (const std::uint64_t low : {16UL, 32 * KiB, 2 * MiB}) {
          const std::uint64_t size = std::min(log_uniform(random_, low, 16 * low), bytes_ / 16);
          add(format_size(size),
              {.sizes = all_of(size), .most_bytes = bytes_, .most_blocks = count, .gap = 64}, from,
              to);
        }
      }
    }
  }

  std::vector<List> lists;

 private:
  using enum MemoryKind;
  static constexpr std::array<std::array<MemoryKind, 2>, 5> routes{{{device, device},
                                                                    {pinned, device},
                                                                    {device, pinned},
                                                                    {pageable, device},
                                                                    {device, pageable}}};

  void add(std::string name, const Recipe& recipe, MemoryKind from = device,
           MemoryKind to = device) {
    lists.push_back({std::move(name), std::bind_front(cook, recipe, random_()), from, to});
  }

  Random random_;
  std::uint64_t bytes_;
};

}  // namespace

std::vector<List> draw_lists(const std::string& draw, std::uint64_t seed, std::uint64_t bytes) {
  for (const auto& [name, fill] : {std::pair{"equal", &Draw::equal},
                                   {"mixed", &Draw::mixed},
                                   {"once", &Draw::once},
                                   {"link", &Draw::link},
                                   {"few", &Draw::few}}) {
    if (draw == name) {
      Draw drawn(seed, bytes);
      (drawn.*fill)();
      return drawn.lists;
    }
  }
  throw InvalidArgument("the draws are equal, mixed, once, link and few, not " + draw);
}

}  // namespace linerate::bench
