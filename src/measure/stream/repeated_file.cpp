#include "measure/stream/repeated_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <linerate/error.hpp>

#include "host/descriptor.hpp"
#include "host/placement.hpp"
#include "host/units.hpp"
#include "move/worker_pool.hpp"

namespace linerate::measure {
namespace {

// Each thread's turn at building or dropping page tables.
constexpr std::uint64_t block_bytes = 32 * MiB;

std::uint64_t page_bytes() { return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)); }

bool is_prime(std::uint64_t number) {
  for (std::uint64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) {
      return false;
    }
  }
  return number > 1;
}

void require(bool succeeded, std::uint64_t bytes) {
  if (!succeeded) {
    throw OutOfMemory(fmt::format("cannot map a source of {}: {}", format_amount(bytes),
                                  std::generic_category().message(errno)));
  }
}

}  // namespace

std::uint64_t RepeatedFile::period_for(std::uint64_t least, std::uint64_t chunk_bytes) {
  std::uint64_t pages = divide_up(least, page_bytes());
  while (!is_prime(pages) || chunk_bytes % pages == 0) {
    ++pages;
  }
  return pages * page_bytes();
}

std::uint64_t RepeatedFile::cost(std::uint64_t bytes, std::uint64_t period) {
  return period + bytes / page_bytes() * sizeof(void*);
}

RepeatedFile::AddressSpace::AddressSpace(std::uint64_t size) {
  void* start = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(start != MAP_FAILED, size);
  bytes = {static_cast<std::byte*>(start), size};
}

RepeatedFile::AddressSpace::~AddressSpace() {
  move::parallel_blocks(bytes.size(), block_bytes, [&](std::uint64_t offset, std::uint64_t length) {
    madvise(&bytes[offset], length, MADV_DONTNEED);
  });
  munmap(bytes.data(), bytes.size());
}

RepeatedFile::RepeatedFile(std::uint64_t bytes, std::uint64_t period, std::optional<unsigned> node)
    : space_(bytes) {
  const host::Descriptor file(memfd_create("linerate-stream", MFD_CLOEXEC));
  require(file.get() >= 0 && ftruncate(file.get(), static_cast<off_t>(period)) == 0, bytes);
  for (std::uint64_t offset = 0; offset < bytes; offset += period) {
    require(mmap(&space_.bytes[offset], std::min(period, bytes - offset), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_FIXED, file.get(), 0) != MAP_FAILED,
            bytes);
  }
  host::prefer_node(space_.bytes.first(std::min(period, bytes)), node);
  const std::uint64_t page = page_bytes();
  move::parallel_blocks(bytes, block_bytes, [&](std::uint64_t offset, std::uint64_t length) {
    for (std::uint64_t at = offset; at < offset + length; at += page) {
      [[maybe_unused]] const std::byte touched =
          *static_cast<volatile std::byte*>(&space_.bytes[at]);
    }
  });
}

}  // namespace linerate::measure
