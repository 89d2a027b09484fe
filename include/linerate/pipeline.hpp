#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include <linerate/stage.hpp>
#include <linerate/views.hpp>

namespace linerate {

namespace move {
class PipelineState;
}

namespace detail {
enum class ArrayMode : std::uint8_t { read_only, read_write, write_only, transient };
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
/// Any thread may call it. During a run, `cancel` and `statistics` work, as does `host_changed` in
/// a barrier's function. Other calls throw `InvalidState`.
class Pipeline {
 public:
  static constexpr std::uint64_t default_chunk_bytes = std::uint64_t{16} << 20U;
  static constexpr std::uint64_t most_chunks = std::uint64_t{1} << 22U;  ///< In one array.
  static constexpr std::size_t most_arrays = 4096;                       ///< Registered at once.

  /// Names an array that was registered with this pipeline.
  struct Array {
    std::uint64_t id = 0;
  };

  /// Keeps up to `pool_bytes` of chunks on the device of each queue. The queues must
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

  using ChunkBytes = std::optional<std::uint64_t>;  ///< Nothing for `default_chunk_bytes`.

  // These register memory that stays the caller's, and is touched only during runs. An array that
  // is written may overlap no other.

  /// Stages must not change it.
  Array read_only(const void* data, std::uint64_t bytes, ChunkBytes chunk_bytes = {}) {
    return add(Mode::read_only, data, bytes, chunk_bytes);
  }
  Array read_write(void* data, std::uint64_t bytes, ChunkBytes chunk_bytes = {}) {
    return add(Mode::read_write, data, bytes, chunk_bytes);
  }
  /// It is never uploaded, so each pass that names it must write all of it.
  Array write_only(void* data, std::uint64_t bytes, ChunkBytes chunk_bytes = {}) {
    return add(Mode::write_only, data, bytes, chunk_bytes);
  }
  /// Device scratch. What a stage leaves in a chunk is there for the later stages of that pass.
  Array transient(std::uint64_t bytes, ChunkBytes chunk_bytes = {}) {
    return add(Mode::transient, nullptr, bytes, chunk_bytes);
  }

  // The same for the whole of a named vector, `std::array`, span, string or `HostBuffer`. Chunks
  // hold whole values.

  template <class Values,
            class Value = std::remove_pointer_t<decltype(std::declval<Values&>().data())>>
  Array read_only(Values& values, ChunkBytes chunk_bytes = {}) {
    return add(Mode::read_only, values.data(), detail::bytes_in(values), chunk_bytes,
               sizeof(Value));
  }
  template <class Values,
            class Value = std::remove_pointer_t<decltype(std::declval<Values&>().data())>>
  Array read_write(Values& values, ChunkBytes chunk_bytes = {}) {
    static_assert(!std::is_const_v<Value>, "the values are written");
    return add(Mode::read_write, values.data(), detail::bytes_in(values), chunk_bytes,
               sizeof(Value));
  }
  template <class Values,
            class Value = std::remove_pointer_t<decltype(std::declval<Values&>().data())>>
  Array write_only(Values& values, ChunkBytes chunk_bytes = {}) {
    static_assert(!std::is_const_v<Value>, "the values are written");
    return add(Mode::write_only, values.data(), detail::bytes_in(values), chunk_bytes,
               sizeof(Value));
  }

  /// Drops the cached chunks of an array that the host has changed: all, or those of a range. A
  /// barrier's function may do this too, for a read-only array.
  void host_changed(Array array, std::uint64_t offset = 0, std::optional<std::uint64_t> bytes = {});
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
  using Mode = detail::ArrayMode;

  Array add(Mode mode, const void* data, std::uint64_t bytes, ChunkBytes chunk_bytes,
            std::uint64_t value_bytes = 1);
  [[nodiscard]] move::PipelineState& state() const;

  std::unique_ptr<move::PipelineState> state_;
};

}  // namespace linerate
