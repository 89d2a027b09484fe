#include "cli/watch.hpp"

#include <algorithm>

namespace linerate::cli {

using device::Info;

Watch::Watch(Worker& worker, std::vector<Info>& devices) : worker_(worker), devices_(devices) {
  for (const Info& info : devices_) {
    if (const auto first = worker_.read_health(info)) {
      first_.emplace(info.id(), *first);
    }
  }
}

void Watch::look_at(const std::string& id) {
  const auto first = first_.find(id);
  if (first == first_.end()) {
    return;
  }
  Info& info = *std::ranges::find(devices_, id, &Info::id);
  if (const auto now = worker_.read_health(info)) {
    (info.health ? *info.health : info.health.emplace()).observe(first->second, *now);
  } else {
    first_.erase(first);  // If that was a timeout, it must not be paid again and again.
  }
}

void Watch::look_at_all() {
  for (const Info& info : devices_) {
    look_at(info.id());
  }
}

}  // namespace linerate::cli
