#include "measure/stream/check.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace linerate::kernels {
extern const device::Kernel check_stream;
}

namespace linerate::measure {
namespace {

constexpr std::uint64_t word_bytes = sizeof(std::uint64_t);
constexpr std::uint64_t no_wrong_byte = ~std::uint64_t{0};

// A launch's token is the difference of this between the ends of its bytes. The tokens of a pass
// then have a known sum, which changes if a chunk is left out or taken for another.
std::uint64_t milestone(std::uint64_t offset) { return offset * (offset + golden_multiplier); }

std::uint64_t in_each_byte(std::uint8_t value) { return value * 0x0101010101010101U; }

device::Launch launch_for(const StreamShape& shape, const Bench& bench) {
  constexpr std::uint64_t groups_for_each_unit = 8;
  const device::Traits traits = bench.device().traits();
  const std::uint64_t usual =
      traits.kind == device::Kind::cpu ? 1 : std::min(256U, traits.largest_group);
  std::uint64_t group = shape.local_size.value_or(usual);
  while (shape.global_size && *shape.global_size % group != 0) {
    --group;
  }
  if (group > traits.largest_group) {
    throw Unsupported(fmt::format("--local-size is {}, and {} allows {}", group, bench.info().id(),
                                  traits.largest_group));
  }
  const std::uint64_t enough = std::min(groups_for_each_unit * traits.compute_units,
                                        divide_up(shape.chunk_bytes, word_bytes * group));
  return {.groups = shape.global_size ? *shape.global_size / group : enough,
          .group_size = static_cast<unsigned>(group)};
}

}  // namespace

StreamCheck::StreamCheck(Bench& bench, const StreamShape& shape, const StreamSource& source,
                         std::size_t lanes)
    : bench_(bench), source_(source), launch_(launch_for(shape, bench)) {
  std::vector<std::uint64_t> blank(1 + launch_.groups * launch_.group_size, no_wrong_byte);
  blank.front() = 0;
  device::Queue& queue = bench.queue(0, Timer::host);
  while (tallies_.size() < lanes) {
    const auto& tally = tallies_.emplace_back(bench.device().allocate(blank.size() * word_bytes));
    queue.write_and_wait(tally->span(), blank.data());
  }
  queue.finish();
}

void StreamCheck::expect(const StreamSource::Window& window, std::uint64_t passes) {
  expected_tokens_ += passes * milestone(window.data.size());
}

void StreamCheck::enqueue(device::Queue& queue, std::size_t lane, DeviceSpan chunk,
                          const StreamSource::Window& window, std::uint64_t offset,
                          std::uint64_t pass) const {
  const std::uint64_t mask = in_each_byte(window.generation_after(pass));
  const std::uint64_t flip = mask ^ in_each_byte(window.generation_after(pass + 1));
  while (chunk.size > 0) {  // More than once only where the source starts again.
    const std::uint64_t position = (window.position + offset) % source_.period();
    const std::uint64_t bytes = std::min(chunk.size, source_.period() - position);
    // A CPU runs a group's threads one after another, so each gets a range of its own.
    const std::uint64_t run =
        bench_.info().is_cpu() ? divide_up(bytes, word_bytes * launch_.groups * launch_.group_size)
                               : 1;
    queue.launch(kernels::check_stream, launch_,
                 {chunk, tallies_.at(lane)->span(), bytes, source_.pattern().start(), position,
                  offset, mask, flip, run, milestone(offset + bytes) - milestone(offset)});
    chunk = chunk.subspan(bytes);
    offset += bytes;
  }
}

void StreamCheck::verify() const {
  std::uint64_t tokens = 0;
  std::uint64_t first_wrong = no_wrong_byte;
  for (const auto& tally : tallies_) {
    std::vector<std::uint64_t> entries(tally->span().size / word_bytes, no_wrong_byte);
    bench_.queue(0, Timer::host).read_and_wait(entries.data(), tally->span());
    tokens += entries.front();
    first_wrong = std::min(first_wrong, std::ranges::min(std::span(entries).subspan(1)));
  }
  if (first_wrong != no_wrong_byte) {
    throw wrong_data({.offset = first_wrong >> 16U,
                      .expected = static_cast<std::byte>(first_wrong >> 8U),
                      .found = static_cast<std::byte>(first_wrong)},
                     ", as the kernel saw it");
  }
  if (tokens != expected_tokens_) {
    throw WrongData("wrong data: the kernel did not run once on each chunk");
  }
}

}  // namespace linerate::measure
