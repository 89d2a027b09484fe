// A matrix transposed within one device: the textbook ladder, the library, and a copy as the
// ceiling.

#include <map>
#include <string>

#include <fmt/core.h>
#include <linerate/transpose.hpp>

#include "benchmarks/benchmarks.hpp"
#include "measure/device_route.hpp"
#include "measure/harness.hpp"
#include "measure/transpose/transposed.hpp"

namespace linerate::kernels {

extern const device::KernelSet ladder_copy;
extern const device::KernelSet ladder_naive;
extern const device::KernelSet ladder_tiled;
extern const device::KernelSet ladder_padded;

}  // namespace linerate::kernels

namespace linerate::benchmarks {
namespace {

using namespace measure;
using Step = std::function<void(const DeviceRoute::Ends&)>;

std::uint64_t bytes_of(const TransposeShape& shape) {
  std::uint64_t bytes = shape.element_bytes;
  for (const std::uint64_t factor : {shape.rows, shape.cols, shape.batch}) {
    if (factor > largest_size / bytes) {
      throw OutOfMemory(fmt::format("needs more than {}", format_amount(largest_size)));
    }
    bytes *= factor;
  }
  return bytes;
}

device::Launch ladder_launch(const TransposeShape& shape, const device::Info& info) {
  constexpr unsigned tile = 32;
  constexpr std::uint64_t most_idle_tiles_on_cpu = 1'000'000;  // They take seconds.
  const std::uint64_t tiles =
      shape.batch * divide_up(shape.rows, tile) * divide_up(shape.cols, tile);
  const std::uint64_t full_tiles = shape.batch * shape.rows * shape.cols / tile / tile;
  if (info.is_cpu() && tiles - full_tiles > most_idle_tiles_on_cpu) {
    throw Unsupported(fmt::format("{} mostly empty tiles would take a CPU too long", tiles));
  }
  return {.groups = tiles, .group_size = tile, .group_height = 8};
}

Step step_for(const std::string& method, const TransposeShape& shape, const device::Info& info,
              device::Queue& queue) {
  if (method == "driver") {
    return [&](const auto& ends) { queue.copy(ends.destination, ends.source); };
  }
  if (method == "linerate") {
    return [&](const auto& ends) {
      linerate::transpose(queue.view(), ends.destination, ends.source, shape);
    };
  }
  static const std::map<std::string, const device::KernelSet*> ladder{
      {"copy", &kernels::ladder_copy},
      {"naive", &kernels::ladder_naive},
      {"tiled", &kernels::ladder_tiled},
      {"padded", &kernels::ladder_padded}};
  const device::Launch launch = ladder_launch(shape, info);
  return [&, launch, kernel = &ladder.at(method)->of(shape.element_bytes)](const auto& ends) {
    queue.launch(*kernel, launch, {ends.destination, ends.source, shape.rows, shape.cols});
  };
}

std::vector<Figure> run(const Case& asked, Bench& bench) {
  const TransposeShape shape{.rows = asked.params.at("rows"),
                             .cols = asked.params.at("cols"),
                             .element_bytes = asked.params.at("element_bytes"),
                             .batch = asked.params.at("batch")};
  const std::uint64_t bytes = bytes_of(shape);
  const Rotation rotation = bench.reserve_on_device(bytes);
  const Pattern pattern = fresh_pattern();
  const bool only_copies = asked.method == "driver" || asked.method == "copy";
  DeviceRoute route(
      bench, rotation, pattern,
      only_copies ? Contents(pattern)
                  : transposed(pattern, rotation, shape.rows, shape.cols, shape.element_bytes));
  device::Queue& queue = bench.queue(0, Timer::device);
  return measure_bandwidth(
      {.tracks = {route.track(queue, step_for(asked.method, shape, bench.info(), queue))},
       .timer = Timer::device,
       .bytes_per_step = 2 * bytes,
       .limit = bench.info().memory_limit(),
       .cache_resident = bench.fits_in_device_cache(2 * rotation.touched_bytes())},
      bench.stop_rule());
}

}  // namespace

Benchmark transpose() {
  return {.name = "transpose",
          .summary = "Measure ways to transpose a matrix, beside a copy of the same bytes",
          .measure = {"GB/s", "read+written"},
          .axes = {{.flag = "--element-size",
                    .param = "element_bytes",
                    .kind = Axis::Kind::sizes,
                    .help = "Bytes in an element",
                    .words = {"1", "2", "4", "8", "16"},
                    .standard = "4"},
                   {.flag = "--batch",
                    .param = "batch",
                    .kind = Axis::Kind::counts,
                    .help = "Matrices in one call",
                    .standard = "1"},
                   {.flag = "--rows",
                    .param = "rows",
                    .kind = Axis::Kind::counts,
                    .help = "Rows of the source",
                    .standard = "4096"},
                   {.flag = "--cols",
                    .param = "cols",
                    .kind = Axis::Kind::counts,
                    .help = "Columns of the source",
                    .standard = "4096"}},
          .methods = {"driver", "copy", "naive", "tiled", "padded", "linerate"},
          .methods_vary_fastest = true,
          .copy_method = "driver",
          .run = run};
}

}  // namespace linerate::benchmarks
