#include "measure/transfer/mover.hpp"

#include <cstring>
#include <functional>
#include <map>

#include <linerate/transfer.hpp>

#include "measure/requirements.hpp"

namespace linerate::measure {

Transfer::Transfer(const Case& asked)
    : method(asked.method),
      memory(asked.params.at("memory")),
      bytes(asked.params.at("bytes")),
      idle(asked.params.value("idle_seconds", 0.0)) {
  const std::string direction = asked.params.at("direction");
  if (direction != "d2h") {
    directions.push_back(Direction::to_device);
  }
  if (direction != "h2d") {
    directions.push_back(Direction::to_host);
  }
}

Timer Transfer::timer() const {
  const bool device_alone = !pageable() && (method == "driver" || method == "kernel");
  return device_alone && idle == Seconds::zero() ? Timer::device : Timer::host;
}

void Transfer::require_of(const device::Info& info) const {
  if (method == "map") {
    require(info, device::Ability::map_buffers);
  }
  if (method == "kernel") {
    require(info, device::Ability::kernel_reaches_host);
  }
  if (method == "kernel" && pageable()) {
    throw Unsupported("a kernel needs pinned host memory");
  }
}

Mover::Mover(const Transfer& transfer, Bench& bench, std::size_t track, const Rotation& rotation,
             const Pattern& pattern)
    : route_(bench, track, rotation, transfer.directions[track], transfer.method == "kernel",
             pattern, pattern),
      queue_(bench.queue(track, transfer.timer())),
      transfer_(transfer) {}

Track Mover::track() {
  static const std::map<std::string, void (Mover::*)(const Route::Ends&)> methods{
      {"driver", &Mover::by_driver},
      {"kernel", &Mover::by_kernel},
      {"map", &Mover::by_mapping},
      {"linerate", &Mover::by_library}};
  Track track = route_.track(queue_, std::bind_front(methods.at(transfer_.method), this));
  track.prepare = [this, prepare = track.prepare] {
    prepare();
    map_seconds.clear();
    unmap_seconds.clear();
  };
  return track;
}

void Mover::exchange_with(Mover& other) {
  kernels::exchange(queue_, copy_of(route_.next()), other.copy_of(other.route_.next()));
}

kernels::Copy Mover::copy_of(const Route::Ends& ends) const {
  return upward() ? kernels::Copy{ends.device, ends.host_for_kernel}
                  : kernels::Copy{ends.host_for_kernel, ends.device};
}

// With pageable memory, each call leaves that memory to the caller again, as the library's do.
void Mover::by_driver(const Route::Ends& ends) {
  if (upward()) {
    transfer_.pageable() && !queue_.device().buffers_writes()
        ? queue_.write_and_wait(ends.device, ends.host)
        : queue_.write(ends.device, ends.host, nullptr);
  } else {
    transfer_.pageable() ? queue_.read_and_wait(ends.host, ends.device)
                         : queue_.read(ends.host, ends.device, nullptr);
  }
}

void Mover::by_kernel(const Route::Ends& ends) {
  kernels::copy(queue_, copy_of(ends), {.independent = true});
}

// The copy is part of the figure: a mapping alone may move nothing, and would show any speed.
void Mover::by_mapping(const Route::Ends& ends) {
  const auto start = Clock::now();
  std::byte* mapping =
      queue_.map(ends.device, upward() ? device::Access::overwrite : device::Access::read);
  const auto mapped = Clock::now();
  std::memcpy(upward() ? mapping : ends.host, upward() ? ends.host : mapping, transfer_.bytes);
  const auto copied = Clock::now();
  queue_.unmap(ends.device, mapping);
  queue_.finish();
  unmap_seconds.push_back(Seconds(Clock::now() - copied).count());
  map_seconds.push_back(Seconds(mapped - start).count());
}

void Mover::by_library(const Route::Ends& ends) {
  if (upward()) {
    upload(queue_.view(), ends.device, ends.host, transfer_.bytes);
  } else {
    download(queue_.view(), ends.host, ends.device, transfer_.bytes);
  }
}

}  // namespace linerate::measure
