#include "move/blocks/launches.hpp"

#include <algorithm>

#include "move/lookahead.hpp"
#include "move/transfer.hpp"

namespace linerate::move {

BlockLaunch::BlockLaunch(const BlockList& list, Stretch stretch,
                         const kernels::blocks::Path& path) {
  kernels::blocks::Planner planner(path, list.blocks_in(stretch), stretch.bytes);
  list.for_each_part(stretch,
                     [&](const Block& part, const Block& /*later*/) { planner.add(part); });
  plan_ = std::move(planner).finish();
}

void BlockLaunch::run(device::Queue& queue, const kernels::blocks::Path& path,
                      Scratch& scratch) const {
  if (plan_.table.empty()) {
    run_resident(queue, path);
    return;
  }
  const DeviceSpan table = scratch.for_table().subspan(0, detail::bytes_in(plan_.table));
  upload(queue, table, reinterpret_cast<const std::byte*>(plan_.table.data()));
  kernels::blocks::launch(queue, path, plan_, table);
}

std::unique_ptr<device::Buffer> BlockLaunch::make_resident(
    const device::Device& device, const std::vector<BlockLaunch*>& launches) {
  std::uint64_t bytes = 0;
  for (const BlockLaunch* launch : launches) {
    bytes += detail::bytes_in(launch->plan_.table);
  }
  if (bytes == 0) {
    return nullptr;
  }
  auto buffer = device.allocate(bytes);
  const auto carrier = device.create_queue(device::Timestamps::off);
  DeviceSpan rest = buffer->span();
  for (BlockLaunch* launch : launches) {
    if (const auto table = std::exchange(launch->plan_.table, {}); !table.empty()) {
      launch->resident_table_ = rest.subspan(0, detail::bytes_in(table));
      carrier->write_and_wait(launch->resident_table_, table.data());
      rest = rest.subspan(launch->resident_table_.size);
    }
  }
  carrier->finish();  // A blocking OpenCL write may return before the data is there.
  return buffer;
}

void launch_once(device::Queue& queue, const kernels::blocks::Path& path, const BlockList& list) {
  Scratch scratch(queue);
  const Summary& all = list.summary();
  // The first launches are short, so that the device starts early.
  std::uint64_t fraction = 8;
  if (kernels::blocks::is_few(all.count, path.traits) ||
      (all.count <= most_blocks_in_launch / fraction &&
       all.bytes <= most_bytes_in_launch / fraction)) {
    BlockLaunch(list, {0, all.bytes}, path).run(queue, path, scratch);
    return;
  }
  std::vector<Stretch> stretches;
  for (std::uint64_t offset = 0; offset < all.bytes; offset += stretches.back().bytes) {
    stretches.push_back(list.stretch_from(offset, most_bytes_in_launch / fraction,
                                          most_blocks_in_launch / fraction));
    fraction = divide_up(fraction, 2);
  }
  Lookahead<BlockLaunch> launches(stretches.size(), [&](std::uint64_t number) {
    return BlockLaunch(list, stretches[number], path);
  });
  for (std::size_t number = 0; number < stretches.size(); ++number) {
    launches.take(number).run(queue, path, scratch);
  }
}

}  // namespace linerate::move
