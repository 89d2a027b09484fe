// k-means over a file that is larger than the pool, checked against the host.
//
//   opencl_kmeans [FILE]
//
// A point is four bytes, such as a pixel. Without a file, it makes one. All arithmetic is in
// integers, so the device and the host must agree exactly.

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <linerate/opencl.hpp>

namespace {

constexpr std::size_t clusters = 8;
constexpr std::size_t iterations = 6;
constexpr std::size_t threads = 16384;
constexpr std::uint64_t chunks = 48;

using Point = std::array<std::uint8_t, 4>;
using Centroids = std::array<Point, clusters>;
using Labels = std::vector<std::uint8_t>;
// For each cluster, the sum of each coordinate, and then the number of points.
using Sums = std::array<std::array<std::uint64_t, 5>, clusters>;

constexpr const char* kernels = R"(
kernel void assign(global const uchar4* points, global uchar* labels, constant uchar4* centroids) {
  const int4 point = convert_int4(points[get_global_id(0)]);
  int least = INT_MAX;
  uchar label = 0;
  for (uchar cluster = 0; cluster < CLUSTERS; ++cluster) {
    const int4 gap = point - convert_int4(centroids[cluster]);
    const int distance = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z + gap.w * gap.w;
    label = distance < least ? cluster : label;
    least = min(least, distance);
  }
  labels[get_global_id(0)] = label;
}

// Each thread has sums of its own.
kernel void add_up(global const uchar4* points, global const uchar* labels, ulong count,
                   global ulong* all_sums) {
  for (ulong at = get_global_id(0); at < count; at += get_global_size(0)) {
    global ulong* sums = all_sums + (get_global_id(0) * CLUSTERS + labels[at]) * 5;
    vstore4(vload4(0, sums) + convert_ulong4(points[at]), 0, sums);
    ++sums[4];
  }
})";

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File make_file() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same file each time
  std::vector<Point> points(3'000'001);
  for (Point& point : points) {
    const auto blob = random() % clusters;
    std::ranges::generate(
        point, [&, axis = 1U]() mutable { return blob * 23 * axis++ % 190 + random() % 64; });
  }
  File file(std::tmpfile(), std::fclose);
  if (!file ||
      std::fwrite(points.data(), sizeof(Point), points.size(), file.get()) != points.size() ||
      std::fflush(file.get()) != 0) {
    throw std::runtime_error("a temporary file cannot be written");
  }
  return file;
}

// They stay mapped until the program ends.
std::span<const Point> map_points(const File& file) {
  struct stat status{};
  const std::size_t count =
      file && fstat(fileno(file.get()), &status) == 0 ? status.st_size / sizeof(Point) : 0;
  if (count < chunks) {
    throw std::runtime_error("the file cannot be read, or has too few points");
  }
  const void* start =
      mmap(nullptr, count * sizeof(Point), PROT_READ, MAP_SHARED, fileno(file.get()), 0);
  if (start == MAP_FAILED) {
    throw std::runtime_error("the file cannot be mapped");
  }
  return {static_cast<const Point*>(start), count};
}

void move_to_means(Centroids& centroids, std::span<const Sums> partial_sums) {
  for (std::size_t cluster = 0; cluster < clusters; ++cluster) {
    Sums::value_type total{};
    for (const Sums& sums : partial_sums) {
      std::ranges::transform(total, sums[cluster], total.begin(), std::plus{});
    }
    for (std::size_t axis = 0; axis < 4 && total[4] > 0; ++axis) {
      centroids[cluster][axis] = static_cast<std::uint8_t>(total[axis] / total[4]);
    }
  }
}

Labels on_device(std::span<const Point> points, Centroids& centroids) {
  const cl::Program program(kernels);
  program.build(("-DCLUSTERS=" + std::to_string(clusters)).c_str());
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer> assign(program, "assign");
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl_ulong, cl::Buffer> add_up(program, "add_up");
  std::vector<Sums> sums(threads);
  const cl::Buffer centroids_there(CL_MEM_READ_ONLY, sizeof centroids);
  const cl::Buffer sums_there(CL_MEM_READ_WRITE, threads * sizeof(Sums));
  const auto queue = linerate::opencl::queue(cl::CommandQueue::getDefault()());

  // A CPU could work on the file where it lies. It is made to copy, as a GPU has to.
  linerate::Pipeline pipeline(queue, points.size_bytes() / 2, {.always_copy = true});
  Labels labels(points.size());
  const std::uint64_t points_in_chunk = points.size() / chunks;
  const std::vector arrays{pipeline.read_only(points, points_in_chunk * sizeof(Point)),
                           pipeline.write_only(labels, points_in_chunk)};

  const auto buffer = [](const linerate::ChunkPart& part) {
    return cl::Buffer(linerate::opencl::buffer(part.buffer), true);
  };
  for (std::size_t iteration = 0; iteration < iterations; ++iteration) {
    std::ranges::fill(sums, Sums{});
    linerate::upload(queue, linerate::opencl::span(sums_there()), sums);
    linerate::upload(queue, linerate::opencl::span(centroids_there()), centroids);
    pipeline.enqueue(arrays, [&](const linerate::Chunk& chunk) {
      const cl::EnqueueArgs one_for_each(cl::NDRange(chunk.parts[1].buffer.size));
      assign(one_for_each, buffer(chunk.parts[0]), buffer(chunk.parts[1]), centroids_there);
    });
    pipeline.enqueue(arrays, [&](const linerate::Chunk& chunk) {
      add_up(cl::EnqueueArgs(cl::NDRange(threads)), buffer(chunk.parts[0]), buffer(chunk.parts[1]),
             chunk.parts[1].buffer.size, sums_there);
    });
    const linerate::CacheStatistics before = pipeline.statistics();
    pipeline.run();
    std::printf("iteration %zu: %.0f%% of the points were on the device already\n", iteration,
                100 * pipeline.statistics().since(before).hit_rate());
    linerate::download(queue, sums, linerate::opencl::span(sums_there()));
    move_to_means(centroids, sums);
  }
  return labels;
}

Labels on_host(std::span<const Point> points, Centroids& centroids) {
  Labels labels(points.size());
  for (std::size_t iteration = 0; iteration < iterations; ++iteration) {
    Sums sums{};
    for (std::size_t at = 0; at < points.size(); ++at) {
      const Point& point = points[at];
      const auto distance = [&](const Point& centroid) {
        return std::inner_product(point.begin(), point.end(), centroid.begin(), 0, std::plus{},
                                  [](int one, int other) { return (one - other) * (one - other); });
      };
      labels[at] = static_cast<std::uint8_t>(std::ranges::min_element(centroids, {}, distance) -
                                             centroids.begin());
      std::ranges::transform(sums[labels[at]], point, sums[labels[at]].begin(), std::plus{});
      ++sums[labels[at]][4];
    }
    move_to_means(centroids, {&sums, 1});
  }
  return labels;
}

}  // namespace

int main(int argc, char** argv) try {
  if (cl_uint platforms = 0;
      clGetPlatformIDs(0, nullptr, &platforms) != CL_SUCCESS || platforms == 0) {
    return 77;  // No device.
  }
  const std::span<const Point> points =
      map_points(argc > 1 ? File(std::fopen(argv[1], "rb"), std::fclose) : make_file());
  Centroids found{};
  std::ranges::generate(found, [&, at = std::size_t{0}]() mutable {
    return points[at++ * (points.size() / clusters)];
  });
  Centroids expected = found;
  const bool right = on_device(points, found) == on_host(points, expected) && found == expected;
  for (const Point& centroid : found) {
    std::printf("centroid %3d %3d %3d %3d\n", centroid[0], centroid[1], centroid[2], centroid[3]);
  }
  std::puts(right ? "The host agrees." : "The host disagrees.");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
