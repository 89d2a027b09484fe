#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <linerate/transpose.hpp>

namespace linerate::bench {

/// A seeded draw of shapes, in all five element sizes.
///
///   large    75 square, prime-sided and thin (2 to 100) matrices, of `bytes` to twice that
///   batched  as large, in matrices with sides of 2 to 1000
///   pitched  as large, with sides from 2 up, and rows padded to 512 bytes or by a few elements
///   small    1 kB to 10 MB, of any proportions
///   tiny     from one element to 1 kB
std::vector<TransposeShape> draw_shapes(std::string_view name, std::uint64_t seed,
                                        std::uint64_t bytes);

}  // namespace linerate::bench
