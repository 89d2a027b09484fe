// Every transpose kernel, on every device that can run it: a CPU device runs the GPU's too.

#include "kernels/transpose/transpose.hpp"

#include <set>
#include <string>

#include "support/property.hpp"
#include "support/transposes.hpp"

namespace linerate::kernels {
namespace {

using test::draw;
using test::Transposal;
using transposing::Layout;

constexpr std::array<std::uint64_t, 5> element_sizes{1, 2, 4, 8, 16};

Layout layout_of(const Transposal& transposal) {
  const TransposeShape& shape = transposal.shape;
  const auto elements = [&](std::uint64_t bytes) {
    return static_cast<long>(bytes / shape.element_bytes);
  };
  return {.rows = static_cast<long>(shape.rows),
          .cols = static_cast<long>(shape.cols),
          .planes = static_cast<long>(shape.batch),
          .source_pitch = elements(shape.source_pitch_bytes),
          .source_stride = elements(shape.source_stride_bytes),
          .source_extent = elements(transposal.source_extent()),
          .destination_pitch = elements(shape.destination_pitch_bytes),
          .destination_stride = elements(shape.destination_stride_bytes)};
}

class TransposeKernels : public test::TransposesOnEachDevice {
 protected:
  [[nodiscard]] testing::AssertionResult is_exact_as(const device::Traits& traits,
                                                     const Transposal& transposal) {
    return is_exact(transposal, [&](DeviceSpan destination, DeviceSpan source) {
      used.insert(transpose(*queue, traits, destination, source, layout_of(transposal),
                            transposal.shape.element_bytes)
                      .name);
    });
  }

  std::set<std::string> used;
};

TEST_P(TransposeKernels, ThoseForGpusAreExactOnAnyLayout) {
  for (const std::uint64_t element_bytes : element_sizes) {
    used.clear();
    test::expect_property([&] {
      // A small cache makes a job count as large.
      const device::Traits gpu{.cache_bytes = draw(0, 2) * 200 * KiB,
                               .compute_units = static_cast<unsigned>(draw(1, 20))};
      const auto result = is_exact_as(gpu, test::draw_transposal(element_bytes));
      RC_LOG(result.message());
      RC_ASSERT(static_cast<bool>(result));
    });
    EXPECT_THAT(used, testing::ElementsAre("transpose_few_cols", "transpose_few_rows",
                                           "transpose_planes", "transpose_tiles"));
  }
}

// Here one word can hold the ends of several columns and planes.
TEST_P(TransposeKernels, EveryTinyShapeIsExactAtEveryAlignment) {
  for (const std::uint64_t element_bytes : {1, 2}) {
    for (std::uint64_t shape = 0; shape < 5UL * 5; ++shape) {
      for (std::uint64_t offsets = 0; offsets < 4UL * 4; ++offsets) {
        for (const std::uint64_t batch : {1, 300}) {
          Transposal transposal(1 + shape / 5, 1 + shape % 5, element_bytes, batch);
          transposal.source_offset = offsets / 4 * element_bytes;
          transposal.destination_offset = offsets % 4 * element_bytes;
          ASSERT_TRUE(is_exact_as({}, transposal));
          ASSERT_TRUE(is_exact_as(device->traits(), transposal));
        }
      }
    }
  }
}

TEST_P(TransposeKernels, TheOneForCpusIsExactOnAnyLayout) {
  if (info().kind != device::Kind::cpu) {
    GTEST_SKIP() << "not a CPU";
  }
  for (const std::uint64_t element_bytes : element_sizes) {
    test::expect_property([&] {
      const auto result = is_exact_as(device->traits(), test::draw_transposal(element_bytes));
      RC_LOG(result.message());
      RC_ASSERT(static_cast<bool>(result));
    });
  }
  EXPECT_THAT(used, testing::ElementsAre("transpose_on_cpu"));
}

TEST_P(TransposeKernels, TallAndWideMatricesAreExactInBandsOfAnyHeight) {
  const Transposal transposal(5 * 32 + 3, 1100, 16);  // Six tiles high.
  for (std::uint64_t cache = 0; cache < MiB; cache += 128 * KiB) {
    EXPECT_TRUE(is_exact_as({.cache_bytes = cache}, transposal));
  }
  EXPECT_TRUE(is_exact_as({.cache_bytes = 400 * KiB}, {7 * 32 - 1, 1100, 16, 2}));  // Ragged bands.
}

// Only large jobs get full-sized tiles, and on a CPU several steps and streaming stores.
TEST_P(TransposeKernels, LargeJobsAreExact) {
  std::uint64_t turn = 0;
  for (const std::uint64_t element_bytes : {1, 2, 16}) {
    const std::uint64_t elements = 13 * MiB / element_bytes;
    for (Transposal transposal :
         {Transposal(3, elements / 3, element_bytes), Transposal(elements / 6, 6, element_bytes),
          Transposal(61, elements / 61, element_bytes),
          Transposal(elements / 100, 100, element_bytes),
          Transposal(elements / 131, 131, element_bytes),
          Transposal(elements / 1024, 1024, element_bytes),
          Transposal(7, 9, element_bytes, elements / 63)}) {
      transposal.source_offset = ++turn % 4 * element_bytes;
      transposal.destination_offset = turn % 5 * element_bytes;
      EXPECT_TRUE(is_exact_as({.cache_bytes = 50 * MiB}, transposal));
      if (info().kind == device::Kind::cpu) {
        EXPECT_TRUE(is_exact_as({.kind = device::Kind::cpu}, transposal));
      }
    }
  }
}

RUN_ON_EACH_DEVICE(TransposeKernels);

TEST(TransposePlans, FitTheirMemoryAndKeepGroupsBusyAtAnyScale) {
  test::expect_property([] {
    for (int round = 0; round < 100; ++round) {
      const std::uint64_t element_bytes = element_sizes.at(draw(0, 4));
      const auto row_bits = static_cast<unsigned>(draw(1, 32));
      const auto col_bits = static_cast<unsigned>(draw(1, 33 - row_bits));
      const Transposal transposal(test::draw_size(row_bits), test::draw_size(col_bits),
                                  element_bytes, test::draw_size(35 - row_bits - col_bits));
      const transposing::Job job{.layout = layout_of(transposal),
                                 .element_bytes = static_cast<long>(element_bytes),
                                 .source_start = static_cast<long>(draw(0, 40)),
                                 .destination_start = static_cast<long>(draw(0, 40))};
      const device::Traits traits{.cache_bytes = 50 * MiB,
                                  .compute_units = static_cast<unsigned>(draw(1, 200))};
      const transposing::Plan gpu = transposing::plan_for_gpu(job, traits);
      RC_ASSERT(gpu.local_bytes <= 32 * KiB);
      RC_ASSERT(gpu.groups <= 16 + job.bytes() / 1024);

      const transposing::Plan cpu = transposing::plan_for_cpu(job, traits);
      RC_ASSERT(element_bytes * cpu.tiling.planes * cpu.tiling.buffer_pitch *
                    std::min(transposal.shape.cols, std::uint64_t{cpu.tiling.cols}) <=
                transposing::CPU_BUFFER_BYTES);
      RC_ASSERT(cpu.groups <= 16 + job.bytes() / 1024);
    }
  });
}

}  // namespace
}  // namespace linerate::kernels
