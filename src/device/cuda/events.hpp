#pragma once

#include "device/cuda/cuda.hpp"
#include "device/cuda/spare_events.hpp"

namespace linerate::device::cuda {

template <class Query>
bool has_ended(CUcontext context, const Call& what, const Query& query) {
  bool pending = false;
  call(context, what, [&] {
    const cudaError_t status = query();
    pending = status == cudaErrorNotReady;
    return pending ? cudaSuccess : status;
  });
  return !pending;
}

class CudaEvent final : public Event {
 public:
  CudaEvent(CUcontext context, Timestamps timestamps)
      : context_(context),
        context_id_(CudaDevice(context).context_id()),
        timestamps_(timestamps),
        event_(take_spare_event(context_id_, timestamps)) {
    const unsigned flags = timestamps == Timestamps::on ? cudaEventDefault : cudaEventDisableTiming;
    if (event_ == nullptr) {
      call(context, {"cudaEventCreate"}, [&] { return cudaEventCreateWithFlags(&event_, flags); });
    }
  }
  ~CudaEvent() override {
    if (!keep_spare_event(context_id_, timestamps_, event_)) {
      dispose(context_, [&] { return cudaEventDestroy(event_); });
    }
  }

  static cudaEvent_t handle(Event& event) { return dynamic_cast<CudaEvent&>(event).event_; }

  bool done() override {
    return has_ended(context_, {"cudaEventQuery"}, [&] { return cudaEventQuery(event_); });
  }

  void wait() override {
    call(context_, {"cudaEventSynchronize"}, [&] { return cudaEventSynchronize(event_); });
  }

  Seconds since(Event& earlier) override {
    float milliseconds = 0;
    call(context_, {"cudaEventElapsedTime"},
         [&] { return cudaEventElapsedTime(&milliseconds, handle(earlier), event_); });
    return std::chrono::duration<double, std::milli>(milliseconds);
  }

 private:
  CUcontext context_;
  std::uint64_t context_id_;
  Timestamps timestamps_;
  cudaEvent_t event_;
};

class EventPair final : public Stopwatch {
 public:
  EventPair(CUcontext context, Queue& queue)
      : queue_(queue), before_(context, Timestamps::on), after_(context, Timestamps::on) {}

  void start() override { queue_.record(before_); }
  void stop() override { queue_.record(after_); }

  Seconds read() override {
    after_.wait();
    return after_.since(before_);
  }

  Seconds start_since(Event& origin) override { return before_.since(origin); }
  Seconds end_since(Event& origin) override { return after_.since(origin); }

 private:
  Queue& queue_;
  CudaEvent before_;
  CudaEvent after_;
};

}  // namespace linerate::device::cuda
