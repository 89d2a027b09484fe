#include <algorithm>

#include <linerate/error.hpp>

#include "measure/dispatch/dispatcher.hpp"

namespace linerate::kernels {
extern const device::Kernel launch_children;
extern const device::Kernel push_tasks;
extern const device::Kernel run_tasks;
}  // namespace linerate::kernels

namespace linerate::measure {
namespace {

// A kernel of parents, and then a wait, in each step.
class FromParents : public Dispatcher {
 protected:
  FromParents(Bench& bench, std::uint64_t parents)
      : Dispatcher(bench, parents, 1), parents_(parents) {}

  [[nodiscard]] std::uint64_t parents() const { return parents_; }
  [[nodiscard]] device::Launch parents_shape() const {
    const unsigned group = parents_ >= 256 ? 256 : 64;
    return {.groups = divide_up(parents_, group), .group_size = group};
  }

 private:
  virtual void enqueue() = 0;

  Seconds time(std::uint64_t steps) final {
    const auto start = Clock::now();
    for (std::uint64_t step = 0; step < steps; ++step) {
      enqueue();
      queue().finish();  // A kernel has not ended until its children have.
    }
    return Clock::now() - start;
  }

  std::uint64_t parents_;
};

class DeviceLaunches final : public FromParents {
 public:
  DeviceLaunches(Bench& bench, std::uint64_t parents, std::uint64_t queue_bytes, LaunchMode mode)
      : FromParents(bench, parents),
        room_(bench.device().create_device_queue(queue_bytes)),
        mode_(mode) {}

 private:
  void enqueue() override {
    queue().launch(kernels::launch_children, parents_shape(),
                   {counts(), parents(), static_cast<std::uint64_t>(mode_)});
  }

  std::unique_ptr<device::DeviceQueue> room_;
  LaunchMode mode_;
};

class WorkQueue final : public FromParents {
 public:
  WorkQueue(Bench& bench, std::uint64_t parents, std::uint64_t queue_bytes)
      : FromParents(bench, parents),
        capacity_(std::min(parents, queue_bytes / sizeof(Task))),
        tasks_(bench.device().allocate((header_words + capacity_) * sizeof(Task))),
        workers_(std::min(parents, workers_for_each_unit * bench.device().traits().compute_units)) {
    const std::vector<Task> blank(header_words + capacity_);
    queue().write_and_wait(tasks_->span(), blank.data());
  }

 private:
  using Task = std::uint32_t;
  static constexpr std::uint64_t header_words = 4;  // As in kernels/dispatch/work_queue.cl.
  static constexpr std::uint64_t workers_for_each_unit = 16;

  void enqueue() override {
    const std::uint64_t helping =
        std::min<std::uint64_t>(divide_up(capacity_, workers_), Children::threads);
    ++round_;
    queue().launch(kernels::push_tasks, parents_shape(),
                   {tasks_->span(), counts(), capacity_, round_, parents()});
    queue().launch(kernels::run_tasks, {.groups = workers_, .group_size = Children::threads},
                   {tasks_->span(), counts(), capacity_, round_, helping});
  }

  std::uint64_t capacity_;
  std::unique_ptr<device::Buffer> tasks_;
  std::uint64_t workers_;
  std::uint64_t round_ = 0;
};

}  // namespace

std::unique_ptr<Dispatcher> dispatch_from_device(Bench& bench, std::uint64_t count,
                                                 std::uint64_t queue_bytes, LaunchMode mode) {
  if (mode != LaunchMode::in_order && !bench.info().can(device::Ability::launch_modes)) {
    throw Unsupported("only CUDA has this launch mode");
  }
  return std::make_unique<DeviceLaunches>(bench, count, queue_bytes, mode);
}

std::unique_ptr<Dispatcher> dispatch_as_tasks(Bench& bench, std::uint64_t count,
                                              std::uint64_t queue_bytes) {
  return std::make_unique<WorkQueue>(bench, count, queue_bytes);
}

}  // namespace linerate::measure
