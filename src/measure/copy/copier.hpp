#pragma once

#include <map>
#include <string>
#include <vector>

#include <linerate/copy_blocks.hpp>

#include "device/sides.hpp"
#include "measure/awaited.hpp"

namespace linerate::measure {

/// One list, by one method. What a method can set up in advance, its first run does.
class Copier {
 public:
  Copier(std::string method, std::vector<Block> blocks)
      : method_(std::move(method)), blocks_(std::move(blocks)) {}

  [[nodiscard]] std::uint64_t copies() const { return blocks_.size(); }

  void run(Waiter& waiter, const device::Sides& sides);

  std::optional<Seconds> prepare_time;

 private:
  std::string method_;
  std::vector<Block> blocks_;
  std::map<const device::Queue*, std::unique_ptr<device::Batch>> batches_;
  PreparedBlocks prepared_;
};

/// The longest list that a method can hold.
std::uint64_t most_copies(const std::string& method);

}  // namespace linerate::measure
