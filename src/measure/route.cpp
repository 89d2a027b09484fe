#include "measure/route.hpp"

namespace linerate::measure {

Route::Route(Bench& bench, std::size_t track, Rotation rotation, Direction direction,
             bool for_kernels)
    : bench_(&bench),
      arenas_(&bench.arenas(track)),
      rotation_(rotation),
      direction_(direction),
      for_kernels_(for_kernels),
      pattern_(bench.fresh_pattern()) {
  whole_.device = arenas_->device->span().subspan(0, rotation.arena_bytes());
  bind_host_end();
}

void Route::bind_host_end() {
  if (for_kernels_) {
    whole_.host_for_kernel = arenas_->host.for_kernels();
  } else {
    whole_.host = arenas_->host.for_host().data();
  }
}

Route::Ends Route::next() {
  const std::uint64_t offset = rotation_.next();
  Ends ends = whole_;
  ends.device = ends.device.subspan(offset, rotation_.window_bytes());
  if (for_kernels_) {
    ends.host_for_kernel = ends.host_for_kernel.subspan(offset, rotation_.window_bytes());
  } else {
    ends.host += offset;
  }
  return ends;
}

// Filling the arenas from start to end also pushes their starts out of the caches.
void Route::prepare() { refill(rotation_.arena_bytes()); }

void Route::rearm() { refill(Rotation::stride_for(rotation_.window_bytes())); }

void Route::refill(std::uint64_t bytes) {
  const bool upward = direction_ == Direction::to_device;
  const Contents poison = poison_for(pattern_);
  bench_->fill(whole_.device.subspan(0, bytes), upward ? poison : pattern_);
  fill(arenas_->host.for_host().first(bytes), 0, upward ? pattern_ : poison);
  bind_host_end();
  rotation_.rewind();
}

void Route::verify() {
  if (direction_ == Direction::to_device) {
    bench_->verify(whole_.device, rotation_, pattern_);
  } else {
    rotation_.verify(arenas_->host.for_host().first(rotation_.visited_bytes()), 0, pattern_);
  }
}

}  // namespace linerate::measure
