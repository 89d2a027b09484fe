#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <linerate/stage.hpp>
#include <linerate/views.hpp>

namespace linerate {

namespace move {
class PipelineState;
}

struct PipelineOptions {
  /// Copy chunks even to a device that could work on the host's arrays where they lie.
  bool always_copy = false;
  /// Keep a `timeline` of each run. OpenCL queues then need `CL_QUEUE_PROFILING_ENABLE`.
  bool record_timeline = false;
};

/// Runs the caller's kernels over host arrays of any size, chunk by chunk, within a fixed amount of
/// device memory. Uploads, kernels and write-backs overlap, and chunks stay cached between passes.
///
/// Any thread may call it. During a run only `cancel` and `statistics` are accepted, and the other
/// functions throw `InvalidState`.
class Pipeline {
 public:
  static constexpr std::uint64_t default_chunk_bytes = std::uint64_t{16} << 20U;
  static constexpr std::uint64_t most_chunks = std::uint64_t{1} << 22U;  ///< In one array.

  /// Names an array that was registered with this pipeline.
  struct Array {
    std::uint64_t id = 0;
  };

  /// Takes up to `pool_bytes` on the device of each queue, as runs need them. The queues must
  /// outlive it.
  Pipeline(const std::vector<Queue>& queues, std::uint64_t pool_bytes,
           PipelineOptions options = {});
  Pipeline(Queue queue, std::uint64_t pool_bytes, PipelineOptions options = {})
      : Pipeline(std::vector<Queue>{queue}, pool_bytes, options) {}
  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline&& other) noexcept;
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  // These register memory that stays the caller's, and is touched only during runs. An array that
  // is written may overlap no other.

  /// Stages must not change it.
  Array read_only(const void* data, std::uint64_t bytes,
                  std::uint64_t chunk_bytes = default_chunk_bytes);
  Array read_write(void* data, std::uint64_t bytes,
                   std::uint64_t chunk_bytes = default_chunk_bytes);
  /// It is never uploaded, so each pass that names it must write all of it.
  Array write_only(void* data, std::uint64_t bytes,
                   std::uint64_t chunk_bytes = default_chunk_bytes);
  /// Device scratch. What a stage leaves in a chunk is there for the later stages of that pass.
  Array transient(std::uint64_t bytes, std::uint64_t chunk_bytes = default_chunk_bytes);

  // The same for the whole of a named vector, `std::array`, span, string or `HostBuffer`. Chunks
  // hold whole values.

  template <class Values, class = decltype(std::declval<Values&>().data())>
  Array read_only(Values& values, std::optional<std::uint64_t> chunk_bytes = {}) {
    return read_only(std::data(values), detail::bytes_in(values), chunk_of(values, chunk_bytes));
  }
  template <class Values, class = decltype(std::declval<Values&>().data())>
  Array read_write(Values& values, std::optional<std::uint64_t> chunk_bytes = {}) {
    return read_write(std::data(values), detail::bytes_in(values), chunk_of(values, chunk_bytes));
  }
  template <class Values, class = decltype(std::declval<Values&>().data())>
  Array write_only(Values& values, std::optional<std::uint64_t> chunk_bytes = {}) {
    return write_only(std::data(values), detail::bytes_in(values), chunk_of(values, chunk_bytes));
  }

  /// Drops the cached chunks of an array that the host has changed, or those of a range of it.
  void host_changed(Array array);
  void host_changed(Array array, std::uint64_t offset, std::uint64_t bytes);
  /// Forgets an array that no enqueued stage names. Its share of the pool serves the others.
  void remove(Array array);

  /// Adds a stage to the present pass. Throws `InvalidArgument`, and adds nothing, unless all
  /// arrays of the pass have as many chunks, and the pool holds one chunk of each. The future
  /// becomes ready during `run`.
  std::future<StageTimes> enqueue(const std::vector<Array>& arrays, Stage stage);
  /// Ends the present pass. Once all of its work has ended, `between` is called if there is one,
  /// and then the next pass starts.
  void barrier(std::function<void()> between = {});

  /// Runs all that was enqueued, after the earlier work on the queues. It calls the stages on this
  /// thread, for the chunks in ascending order, and returns once the host's arrays are up to date.
  /// If it throws, the queues are idle, the pool is freed, and nothing is enqueued.
  void run();
  /// Makes the present run throw `Cancelled`, or the next one if stages are waiting for it.
  void cancel();

  [[nodiscard]] CacheStatistics statistics() const;
  /// For each chunk of `array`, after the last run.
  [[nodiscard]] std::vector<WrittenBack> written_back(Array array) const;
  /// Of the last run, by start. Empty without `record_timeline`.
  [[nodiscard]] std::vector<Activity> timeline() const;

 private:
  template <class Values>
  static std::uint64_t chunk_of(const Values& values, std::optional<std::uint64_t> asked) {
    constexpr std::uint64_t each = sizeof *std::data(values);
    if (asked && *asked % each != 0) {
      throw InvalidArgument("chunks of " + std::to_string(*asked) +
                            " bytes would split values of " + std::to_string(each) + " bytes");
    }
    return asked.value_or(each < default_chunk_bytes ? default_chunk_bytes / each * each : each);
  }

  [[nodiscard]] move::PipelineState& state() const;

  std::unique_ptr<move::PipelineState> state_;
};

}  // namespace linerate
