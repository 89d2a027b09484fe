#include "move/host_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

// Highway compiles this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "move/host_copy.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which sets the target.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#if HWY_ARCH_X86
#include <cpuid.h>
#endif

HWY_BEFORE_NAMESPACE();
namespace linerate::move::HWY_NAMESPACE {

namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t line = 64;
constexpr hn::CappedTag<std::uint8_t, line> vector;

// Calls `copy_line(offset)` for each whole cache line of the destination. A partial line would be
// read, merged and written back, so the ends are left to memcpy.
template <class CopyLine>
HWY_INLINE void for_each_line(std::uint8_t* destination, const std::uint8_t* source,
                              std::size_t bytes, const std::uint8_t* next,
                              const CopyLine& copy_line) {
  // Hardware prefetchers stop at the end of a page, so the next page is asked for by hand.
  const std::size_t prefetch_distance = std::min<std::size_t>(4096, bytes);
  constexpr int into_second_level = 2;

  std::size_t at = std::min(bytes, -reinterpret_cast<std::uintptr_t>(destination) % line);
  std::memcpy(destination, source, at);
  for (; at + line <= bytes; at += line) {
    if (const std::size_t ahead = at + prefetch_distance; ahead < bytes || next != nullptr) {
      __builtin_prefetch(ahead < bytes ? source + ahead : next + (ahead - bytes), 0,
                         into_second_level);
    }
    copy_line(at);
  }
  std::memcpy(destination + at, source + at, bytes - at);
}

void stream_lines(std::uint8_t* destination, const std::uint8_t* source, std::size_t bytes,
                  const std::uint8_t* next) {
  for_each_line(destination, source, bytes, next, [=](std::size_t at) HWY_ATTR {
    for (std::size_t lane = at; lane < at + line; lane += hn::Lanes(vector)) {
      hn::Stream(hn::LoadU(vector, source + lane), vector, destination + lane);
    }
  });
  hwy::FlushStream();
}

void demote_lines(std::uint8_t* destination, const std::uint8_t* source, std::size_t bytes,
                  const std::uint8_t* next) {
  for_each_line(destination, source, bytes, next, [=](std::size_t at) HWY_ATTR {
    for (std::size_t lane = at; lane < at + line; lane += hn::Lanes(vector)) {
      hn::Store(hn::LoadU(vector, source + lane), vector, destination + lane);
    }
#if HWY_ARCH_X86
    // A line is claimed well before its store, and demoted once that has left the store buffer.
    constexpr std::size_t lead = 1024;
    constexpr std::size_t lag = 2048;
    // With a `next`, other calls fill what lies before and after; neither hint can fault.
    if (at + lead < bytes || next != nullptr) {
      asm volatile("prefetchw %0" : : "m"(destination[at + lead]));
    }
    if (at >= lag || next != nullptr) {
      asm volatile("cldemote %0" : : "m"(*(destination + at - lag)));
    }
#endif
  });
}

}  // namespace
}  // namespace linerate::move::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace linerate::move {

HWY_EXPORT(stream_lines);
HWY_EXPORT(demote_lines);

void stream_copy(std::byte* destination, const std::byte* source, std::size_t bytes,
                 const std::byte* next) {
  HWY_DYNAMIC_DISPATCH(stream_lines)(reinterpret_cast<std::uint8_t*>(destination),
                                     reinterpret_cast<const std::uint8_t*>(source), bytes,
                                     reinterpret_cast<const std::uint8_t*>(next));
}

bool has_demotion() {
#if HWY_ARCH_X86
  // Asked once: in a virtual machine, CPUID traps to the hypervisor.
  static const bool present = [] {
    unsigned unused = 0;
    unsigned features = 0;
    return __get_cpuid_count(7, 0, &unused, &unused, &features, &unused) != 0 &&
           (features & bit_CLDEMOTE) != 0;
  }();
  return present;
#else
  return false;
#endif
}

void demoting_copy(std::byte* destination, const std::byte* source, std::size_t bytes,
                   const std::byte* next) {
  HWY_DYNAMIC_DISPATCH(demote_lines)(reinterpret_cast<std::uint8_t*>(destination),
                                     reinterpret_cast<const std::uint8_t*>(source), bytes,
                                     reinterpret_cast<const std::uint8_t*>(next));
}

}  // namespace linerate::move
#endif
