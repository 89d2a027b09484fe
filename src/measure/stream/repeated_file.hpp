#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "host/immovable.hpp"

namespace linerate::measure {

/// Any amount of memory to read, for the price of its page tables: one file in memory, mapped again
/// and again. The mappings are shared, so all of them show what is written to one.
class RepeatedFile : Immovable {
 public:
  /// A length of `least` bytes or a little more: a prime number of pages, and a prime that does not
  /// divide `chunk_bytes`. So two chunks are alike only if that many chunks lie between them.
  static std::uint64_t period_for(std::uint64_t least, std::uint64_t chunk_bytes);
  /// What it takes of the host's memory.
  static std::uint64_t cost(std::uint64_t bytes, std::uint64_t period);

  /// Every page is faulted in. Throws `OutOfMemory`.
  RepeatedFile(std::uint64_t bytes, std::uint64_t period, std::optional<unsigned> node);

  [[nodiscard]] std::span<std::byte> bytes() const { return space_.bytes; }

 private:
  struct AddressSpace : Immovable {
    explicit AddressSpace(std::uint64_t size);
    ~AddressSpace();
    std::span<std::byte> bytes;
  };

  AddressSpace space_;
};

}  // namespace linerate::measure
