#include "device/cuda/spare_events.hpp"

#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace linerate::device::cuda {
namespace {

constexpr std::size_t most_spares = 256;

struct Spares {
  std::mutex mutex;
  std::map<std::pair<std::uint64_t, Timestamps>, std::vector<cudaEvent_t>> lists;
};

// Never destroyed: a static destructor may call the library.
Spares& spares() {
  static auto* spares = new Spares;
  return *spares;
}

}  // namespace

cudaEvent_t take_spare_event(std::uint64_t context_id, Timestamps timestamps) {
  const std::scoped_lock lock(spares().mutex);
  std::vector<cudaEvent_t>& list = spares().lists[{context_id, timestamps}];
  if (list.empty()) {
    list.reserve(most_spares);  // So that keeping one cannot fail.
    return nullptr;
  }
  cudaEvent_t event = list.back();
  list.pop_back();
  return event;
}

bool keep_spare_event(std::uint64_t context_id, Timestamps timestamps, cudaEvent_t event) noexcept {
  const std::scoped_lock lock(spares().mutex);
  const auto found = spares().lists.find({context_id, timestamps});
  if (found == spares().lists.end() || found->second.size() == found->second.capacity()) {
    return false;
  }
  found->second.push_back(event);
  return true;
}

void destroy_spare_events(std::uint64_t context_id, CUcontext context) {
  for (const Timestamps timestamps : {Timestamps::off, Timestamps::on}) {
    std::unique_lock lock(spares().mutex);
    const auto list = spares().lists.extract({context_id, timestamps});
    lock.unlock();
    for (cudaEvent_t event : list ? list.mapped() : std::vector<cudaEvent_t>{}) {
      dispose(context, [&] { return cudaEventDestroy(event); });
    }
  }
}

}  // namespace linerate::device::cuda
