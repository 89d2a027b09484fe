// Random pipelines against a sequential model, with delays and faults.

#include <algorithm>
#include <atomic>
#include <deque>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <thread>

#include <linerate/host_buffer.hpp>
#include <linerate/transfer.hpp>

#include "measure/pattern.hpp"
#include "move/pipeline/arrays.hpp"
#include "support/devices.hpp"
#include "support/folds.hpp"
#include "support/property.hpp"

namespace linerate::test {
namespace {

using move::Mode;

constexpr std::uint64_t own_bytes = 61;
constexpr std::uint64_t margin = 64;  // Before and after each array, where nothing may change.

struct StageFailed : std::runtime_error {
  StageFailed() : std::runtime_error("planned") {}
};

enum class Trouble : std::uint8_t { none, exception, cancellation, device_error };

struct TestArray {
  TestArray(Pipeline& pipeline, Queue queue, Mode its_mode, std::uint64_t chunks,
            std::uint64_t chunk)
      : mode(its_mode),
        chunk_bytes(chunk),
        model(random_bytes((chunks - 1) * chunk + draw(1, chunk), draw(0, 99))) {
    const std::uint64_t lead = margin + draw(0, 63);
    const std::uint64_t bytes = lead + model.size() + margin;
    whole = draw(0, 3) == 0 ? std::span(pinned.emplace(queue, bytes))
                            : std::span(pageable = Bytes(bytes));
    std::ranges::fill(whole, std::byte{0x5a});
    host = whole.subspan(lead, model.size());
    std::ranges::copy(model, host.begin());
    switch (mode) {
      case Mode::read_only:
        name = pipeline.read_only(host, chunk);
        break;
      case Mode::read_write:
        name = pipeline.read_write(host, chunk);
        break;
      case Mode::write_only:
        name = pipeline.write_only(host, chunk);
        break;
      case Mode::transient:
        name = pipeline.transient(host.size(), chunk);
        break;
    }
  }

  [[nodiscard]] std::span<std::byte> chunk_of(std::span<std::byte> all, std::uint64_t index) const {
    return all.subspan(index * chunk_bytes,
                       std::min(chunk_bytes, all.size() - index * chunk_bytes));
  }

  [[nodiscard]] bool margins_intact() const {
    const auto intact = [](std::byte byte) { return byte == std::byte{0x5a}; };
    return std::all_of(whole.begin(), host.begin(), intact) &&
           std::all_of(host.end(), whole.end(), intact);
  }

  Mode mode;
  std::uint64_t chunk_bytes;
  Bytes model;
  std::vector<Bytes> after_pass;  // From before the run on.
  Bytes pageable;
  std::optional<HostBuffer> pinned;
  std::span<std::byte> whole;
  std::span<std::byte> host;
  Pipeline::Array name;
};

// One random pipeline, through several runs.
class Trial {
 public:
  explicit Trial(std::vector<device::Queue*> queues) : queues_(std::move(queues)) {
    // The bits of a chunk's size, and their number: some pass a piece of the ring, and some are so
    // small and many that they share events.
    const std::pair<unsigned, unsigned> scale =
        *rc::gen::weightedElement<std::pair<unsigned, unsigned>>(
            {{1, {22, 4}}, {9, {16, 40}}, {2, {8, 400}}});
    const unsigned bits = scale.first;
    chunks_ = draw(1, scale.second);
    std::vector<std::uint64_t> sizes(draw(1, 4));
    std::ranges::generate(sizes,
                          [&] { return draw(0, 1) == 0 ? draw_size(bits) : draw(1, 1U << bits); });
    const std::uint64_t one_of_each = std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0});
    const std::uint64_t pool = one_of_each + draw(0, 1) * draw(0, one_of_each * chunks_);

    std::vector<Queue> views;
    for (const device::Queue* queue : queues_) {
      views.push_back(queue->view());
      own_.push_back(queue->device().allocate(own_bytes));
    }
    copies_ = draw(0, 3) > 0;
    pipeline_ = std::make_unique<Pipeline>(views, pool, PipelineOptions{.always_copy = copies_});
    for (const std::uint64_t size : sizes) {
      arrays_.emplace_back(*pipeline_, views.front(), static_cast<Mode>(draw(0, 3)), chunks_, size);
    }
  }

  void run(Trouble trouble) {
    start_afresh();
    for (std::uint64_t passes = draw(1, 4); passes > 0; --passes) {
      enqueue_pass();
    }
    trouble_ = trouble;
    calls_left_ = draw(0, futures_.size() * chunks_ - 1);
    const bool failed =
        run_with_faults(trouble == Trouble::device_error ? draw(0, 25 * chunks_) : ~0ULL);
    RC_ASSERT(failed == (trouble != Trouble::none) || trouble == Trouble::device_error);

    for (TestArray& array : arrays_) {
      check(array, failed, trouble == Trouble::device_error || !copies_);
    }
    for (std::future<StageTimes>& future : futures_) {
      RC_ASSERT(future.wait_for(Seconds::zero()) == std::future_status::ready);
      RC_ASSERT((failed || future.get().chunks == chunks_));
    }
    for (std::size_t at = 0; at < queues_.size() && !failed; ++at) {
      Bytes own(own_bytes);
      queues_[at]->read_and_wait(own.data(), own_[at]->span());
      RC_ASSERT(own == own_models_[at]);
    }
  }

 private:
  void start_afresh() {
    futures_.clear();
    own_models_.assign(queues_.size(), random_bytes(own_bytes, 7));
    for (std::size_t at = 0; at < queues_.size(); ++at) {
      queues_[at]->write_and_wait(own_[at]->span(), own_models_[at].data());
    }
    for (TestArray& array : arrays_) {
      if (draw(0, 2) == 0) {
        const std::uint64_t offset = draw(0, array.host.size());
        const std::uint64_t bytes = draw(0, array.host.size() - offset);
        measure::Pattern(draw(100, 199)).fill(array.host.subspan(offset, bytes), 0);
        pipeline_->host_changed(array.name, offset, bytes);
      }
      array.model.assign(array.host.begin(), array.host.end());
      array.after_pass = {array.model};
    }
  }

  void enqueue_pass() {
    std::vector<TestArray*> readable;
    std::vector<TestArray*> writable;
    for (TestArray& array : arrays_) {
      if (move::is_uploaded(array.mode)) {
        readable.push_back(&array);
      }
      if (array.mode != Mode::read_only) {
        writable.push_back(&array);
      }
    }
    // Null stands for the caller's own buffer, on either side.
    std::vector<std::tuple<TestArray*, TestArray*, Fold>> stages;
    for (std::uint64_t count = draw(1, 4); count > 0; --count) {
      const auto pick = [](const std::vector<TestArray*>& arrays, bool or_own) {
        const std::uint64_t at = draw(0, arrays.size() - (or_own ? 0 : 1));
        return at < arrays.size() ? arrays[at] : nullptr;
      };
      TestArray* target = pick(writable, !readable.empty());
      TestArray* source = pick(readable, target != nullptr);
      const bool defined = target == nullptr || std::ranges::count(readable, target) > 0;
      const Fold fold{.weight = defined ? 3U : 0U, .salt = draw(0, 255)};
      if (!defined) {
        readable.push_back(target);
      }
      stages.emplace_back(target, source, fold);
      enqueue_stage(target, source, fold);
    }
    pipeline_->barrier();

    for (std::uint64_t chunk = 0; chunk < chunks_; ++chunk) {
      const auto side = [&](TestArray* array) {
        return array != nullptr ? array->chunk_of(array->model, chunk)
                                : std::span(own_models_[chunk % queues_.size()]);
      };
      for (const auto& [target, source, fold] : stages) {
        fold(side(target), side(source));
      }
    }
    for (TestArray& array : arrays_) {
      array.after_pass.push_back(array.model);
    }
  }

  void enqueue_stage(TestArray* target, TestArray* source, Fold fold) {
    std::vector<Pipeline::Array> names;
    for (const TestArray* array : {target, source}) {
      if (array != nullptr) {
        names.push_back(array->name);
      }
    }
    futures_.push_back(pipeline_->enqueue(names, [=, this](const Chunk& chunk) {
      const TestArray& first = target != nullptr ? *target : *source;
      EXPECT_EQ(chunk.parts.front().offset, chunk.index * first.chunk_bytes);
      EXPECT_EQ(chunk.queue.handle, queues_.at(chunk.device)->view().handle);
      const DeviceSpan own = own_.at(chunk.device)->span();
      fold(chunk.queue, target != nullptr ? chunk.parts.front().buffer : own,
           source != nullptr ? chunk.parts.back().buffer : own);
      if (calls_left_-- != 0) {
        return;
      }
      if (trouble_ == Trouble::exception) {
        throw StageFailed();
      }
      if (trouble_ == Trouble::cancellation) {
        std::thread([&] { pipeline_->cancel(); }).join();
      }
    }));
  }

  // True if the run failed, in the way that was planned.
  bool run_with_faults(std::uint64_t failing_call) {
    const std::uint64_t slow_calls = draw(0, 1) == 0 ? 0 : draw(8, 100);
    std::atomic<std::uint64_t> calls = 0;
    const Injection injection([&](const device::Call& /*call*/) {
      const std::uint64_t call = calls++;
      if (slow_calls > 0 && (call * measure::golden_multiplier >> 40U) % slow_calls == 0) {
        std::this_thread::sleep_for(std::chrono::microseconds(call % 200));
      }
      return call == failing_call ? device::Fault::failed : device::Fault::none;
    });
    Trouble met = Trouble::none;
    try {
      pipeline_->run();
      return false;
    } catch (const StageFailed&) {
      met = Trouble::exception;
    } catch (const Cancelled&) {
      met = Trouble::cancellation;
    } catch (const Error&) {
      met = Trouble::device_error;
    }
    RC_ASSERT(met == trouble_);
    return true;
  }

  void check(TestArray& array, bool failed, bool may_be_torn) {
    RC_ASSERT(array.margins_intact());
    if (!move::is_written_back(array.mode)) {
      RC_ASSERT(static_cast<bool>(same(array.host, array.after_pass.front())));
      return;
    }
    RC_ASSERT(failed || static_cast<bool>(same(array.host, array.model)));
    const std::vector<WrittenBack> written = pipeline_->written_back(array.name);
    RC_ASSERT(written.size() == chunks_);
    for (std::uint64_t chunk = 0; chunk < chunks_; ++chunk) {
      const auto [passes, torn] = written[chunk];
      RC_ASSERT(!torn || (failed && may_be_torn));
      RC_ASSERT(torn ||
                static_cast<bool>(same(array.chunk_of(array.host, chunk),
                                       array.chunk_of(array.after_pass.at(passes), chunk))));
    }
  }

  std::vector<device::Queue*> queues_;
  std::uint64_t chunks_ = 0;
  bool copies_ = false;
  std::vector<std::unique_ptr<device::Buffer>> own_;
  std::vector<Bytes> own_models_;
  std::deque<TestArray> arrays_;
  std::unique_ptr<Pipeline> pipeline_;
  std::vector<std::future<StageTimes>> futures_;
  Trouble trouble_ = Trouble::none;
  std::uint64_t calls_left_ = 0;
};

class PipelineModel : public OnEachDevice {
 protected:
  // The second device is the next one present, or this one again in another context.
  void expect_trials(const std::vector<Trouble>& troubles) {
    const std::vector<device::Info>& devices = all_devices();
    const auto here = std::ranges::find(devices, info().id(), &device::Info::id) - devices.begin();
    const device::Info& next = devices[(here + 1) % devices.size()];
    const auto other = device::open(next);
    const auto second = other->create_queue(device::Timestamps::on);
    expect_property([&] {
      Trial trial(draw(0, 2) > 0 ? std::vector{queue.get()}
                                 : std::vector{queue.get(), second.get()});
      for (int run = 0; run < 3; ++run) {
        trial.run(troubles[draw(0, troubles.size() - 1)]);
      }
    });
    release(second->view());
  }
};

TEST_P(PipelineModel, AgreesOnRandomPipelines) { expect_trials({Trouble::none}); }

TEST_P(PipelineModel, TellsWhatWasWrittenBackAfterAnyFailureAndRunsAgain) {
  expect_trials({Trouble::none, Trouble::exception, Trouble::cancellation, Trouble::device_error,
                 Trouble::device_error});
}

RUN_ON_EACH_DEVICE(PipelineModel);

}  // namespace
}  // namespace linerate::test
