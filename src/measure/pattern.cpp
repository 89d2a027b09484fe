#include "measure/pattern.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace linerate::measure {

Contents poison_for(Contents contents) {
  return [contents = std::move(contents)](std::span<std::byte> part, std::uint64_t offset) {
    contents(part, offset);
    for (std::byte& byte : part) {
      byte = ~byte;
    }
  };
}

WrongData wrong_data(const Mismatch& mismatch, std::string_view remark) {
  return WrongData{fmt::format(
      "wrong data at offset {}{}: expected {:#04x}, found {:#04x}", mismatch.offset, remark,
      std::to_integer<unsigned>(mismatch.expected), std::to_integer<unsigned>(mismatch.found))};
}

std::optional<Mismatch> compare(const Contents& contents, std::span<const std::byte> memory,
                                std::uint64_t offset) {
  constexpr std::size_t block = 4096;
  thread_local std::array<std::byte, block> expected;
  thread_local std::array<std::byte, block> found;
  for (std::size_t at = 0; at < memory.size(); at += block) {
    const std::size_t bytes = std::min(block, memory.size() - at);
    contents(std::span(expected).first(bytes), offset + at);
    // Read once, so that what is reported is what was compared, even if the memory is flaky.
    std::memcpy(found.data(), &memory[at], bytes);
    if (std::memcmp(expected.data(), found.data(), bytes) != 0) {
      const auto [right, wrong] = std::ranges::mismatch(expected, found);
      return Mismatch{offset + at + static_cast<std::uint64_t>(wrong - found.begin()), *right,
                      *wrong};
    }
  }
  return std::nullopt;
}

void Pattern::fill(std::span<std::byte> memory, std::uint64_t offset) const {
  const Pattern local = *this;  // Stores through bytes could alias the member.
  std::size_t next = 0;
  for (; next < memory.size() && (offset + next) % word_bytes != 0; ++next) {
    memory[next] = local.at<1>(offset + next).front();
  }
  for (auto index = (offset + next) / word_bytes; next + word_bytes <= memory.size();
       next += word_bytes) {
    const std::uint64_t value = local.word(index++);
    std::memcpy(&memory[next], &value, word_bytes);
  }
  for (; next < memory.size(); ++next) {
    memory[next] = local.at<1>(offset + next).front();
  }
}

}  // namespace linerate::measure
