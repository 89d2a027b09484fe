#include "shapes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <utility>

#include "host/units.hpp"

namespace linerate::bench {
namespace {

std::uint64_t next_prime(std::uint64_t number) {
  for (std::uint64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) {
      ++number;
      divisor = 1;
    }
  }
  return number;
}

class Draw {
 public:
  Draw(std::uint64_t seed, std::uint64_t bytes) : random_(seed), bytes_(bytes) {}

  // Each function gives the shape of that turn, out of 15 for each element size.

  TransposeShape large(std::uint64_t element_bytes, int turn) {
    const std::uint64_t elements = between(bytes_, 2 * bytes_) / element_bytes;
    const auto side = static_cast<std::uint64_t>(std::sqrt(elements)) + 1;
    if (turn < 3) {  // The first is as friendly as a shape can be.
      const std::uint64_t square = turn == 0 ? round_up(side, 1024) : side;
      return {square, square, element_bytes};
    }
    if (turn < 7) {
      const std::uint64_t rows = next_prime(between(side / 8, side * 8));
      return {rows, next_prime(divide_up(elements, rows)), element_bytes};
    }
    const std::uint64_t thin = turn < 11 ? between(2, 101) : 2 + random_() % 99;
    return either_way({thin, divide_up(elements, thin), element_bytes}, turn);
  }

  TransposeShape batched(std::uint64_t element_bytes, int /*turn*/) {
    TransposeShape shape{between(2, 1000), between(2, 1000), element_bytes};
    shape.batch = divide_up(between(bytes_, 2 * bytes_), shape.rows * shape.cols * element_bytes);
    return shape;
  }

  TransposeShape pitched(std::uint64_t element_bytes, int turn) {
    const std::uint64_t elements = between(bytes_, 2 * bytes_) / element_bytes;
    const std::uint64_t side = between(2, static_cast<std::uint64_t>(std::sqrt(elements)));
    TransposeShape shape = either_way({side, divide_up(elements, side), element_bytes}, turn);
    const auto pitch_for = [&](std::uint64_t length) {
      const std::uint64_t bytes = length * element_bytes;
      return bytes > 2 * KiB ? round_up(bytes, 512)
                             : bytes + between(1, 2 + length / 8) * element_bytes;
    };
    shape.source_pitch_bytes = pitch_for(shape.cols);
    shape.destination_pitch_bytes = pitch_for(shape.rows);
    return shape;
  }

  TransposeShape small(std::uint64_t element_bytes, int turn) {
    const std::uint64_t bytes =
        turn < 8 ? between(1000, 1'000'000) : between(1'000'000, 10'000'000);
    const std::uint64_t elements = bytes / element_bytes;
    const auto side = static_cast<std::uint64_t>(std::sqrt(elements));
    if (turn % 3 == 0) {
      return {round_up(side, 32), round_up(side, 32), element_bytes};
    }
    const std::uint64_t shorter = between(2, side);
    return either_way({shorter, elements / shorter, element_bytes}, turn);
  }

  TransposeShape tiny(std::uint64_t element_bytes, int turn) {
    const std::uint64_t elements = turn == 0 ? 1 : between(1, 1000 / element_bytes);
    const std::uint64_t side = between(1, elements);
    return {side, elements / side, element_bytes};
  }

 private:
  // Every magnitude is as likely. Unlike the standard distributions, it is the same everywhere.
  std::uint64_t between(std::uint64_t low, std::uint64_t high) {
    const double share = std::ldexp(static_cast<double>(random_()), -64);
    const double ratio = static_cast<double>(high) / static_cast<double>(low);
    return static_cast<std::uint64_t>(static_cast<double>(low) * std::pow(ratio, share));
  }

  static TransposeShape either_way(TransposeShape shape, int turn) {
    if (turn % 2 == 0) {
      std::swap(shape.rows, shape.cols);
    }
    return shape;
  }

  std::mt19937_64 random_;
  std::uint64_t bytes_;
};

}  // namespace

std::vector<TransposeShape> draw_shapes(std::string_view name, std::uint64_t seed,
                                        std::uint64_t bytes) {
  if (bytes < MiB) {
    throw InvalidArgument("a draw needs 1 MiB or more");
  }
  const std::map<std::string_view, TransposeShape (Draw::*)(std::uint64_t, int)> kinds{
      {"large", &Draw::large},
      {"batched", &Draw::batched},
      {"pitched", &Draw::pitched},
      {"small", &Draw::small},
      {"tiny", &Draw::tiny}};
  Draw draw(seed, bytes);
  std::vector<TransposeShape> shapes;
  for (const std::uint64_t element_bytes : {1, 2, 4, 8, 16}) {
    for (int turn = 0; turn < 15; ++turn) {
      shapes.push_back(std::invoke(kinds.at(name), draw, element_bytes, turn));
    }
  }
  return shapes;
}

}  // namespace linerate::bench
