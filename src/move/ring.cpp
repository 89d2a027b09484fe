#include "move/ring.hpp"

#include <algorithm>
#include <utility>

#include <linerate/error.hpp>

#include "device/link.hpp"
#include "device/quietly.hpp"
#include "host/placement.hpp"

namespace linerate::move {
namespace {

constexpr std::uint64_t slot_alignment = 4 * KiB;
// A queue may hold this many times what it leaves free. Alone, it gets three quarters of the
// ring; busy queues settle on equal shares, and some room stays for a newcomer.
constexpr std::uint64_t share_of_free = 3;
// Polling an event costs 2 us, as much as a small upload, so small slots are polled in bulk.
constexpr std::uint64_t worth_polling = 1 * MiB;
constexpr std::uint64_t share_for_early_reuse = 16 * MiB;
// Twice what PCIe 5 needs for the largest slot. After that, the queue is behind a kernel.
constexpr auto patience_for_early_reuse = std::chrono::microseconds(160);
constexpr auto pause_after_refusal = std::chrono::seconds(1);

Ring::TenantId tenant_of(const device::Queue& queue) {
  return {queue.id(), std::this_thread::get_id()};
}

}  // namespace

Ring::~Ring() {
  for (const auto& [id, tenant] : tenants_) {
    for (const auto& slot : tenant.retired) {
      quietly([&] { slot->copied->wait(); });
    }
  }
}

void Ring::GiveBack::operator()(Slot* slot) const {
  const std::unique_ptr<Slot> owner(slot);
  const std::scoped_lock lock(ring->mutex_);
  ring->free(*slot);
}

Ring::Lease Ring::try_lease(const device::Queue& queue, std::uint64_t bytes, Reuse reuse) {
  auto slot = std::make_unique<Slot>(Slot{.data = nullptr,
                                          .copied = queue.device().create_event({}),
                                          .tenant = tenant_of(queue),
                                          .bytes = round_up(bytes, slot_alignment),
                                          .reuse = reuse});
  const std::scoped_lock lock(mutex_);
  if (!pin(queue.device())) {
    return {};
  }
  reclaim(slot->tenant);
  Tenant& tenant = tenants_[slot->tenant];
  std::uint64_t share = share_of_free * (space_.free() - std::min(space_.free(), slot->bytes));
  if (reuse == Reuse::early) {
    share = std::min(share, share_for_early_reuse);
  }
  const auto offset = tenant.held == 0 || tenant.held + slot->bytes <= share
                          ? space_.take(slot->bytes, reuse)
                          : std::nullopt;
  if (!offset) {
    return {};
  }
  slot->data = &memory_->bytes()[*offset];
  tenant.held += slot->bytes;
  return {slot.release(), GiveBack{this}};
}

Ring::Lease Ring::lease(const device::Queue& queue, std::uint64_t bytes, Reuse reuse) {
  if (reuse == Reuse::early) {
    for (const auto deadline = Clock::now() + patience_for_early_reuse; Clock::now() < deadline;) {
      if (Lease lease = try_lease(queue, bytes, Reuse::early)) {
        return lease;
      }
    }
  }
  Lease lease = try_lease(queue, bytes, Reuse::late);
  while (!lease && await_oldest(tenant_of(queue))) {
    lease = try_lease(queue, bytes, Reuse::late);
  }
  return lease;
}

void Ring::retire(Lease lease) {
  const std::scoped_lock lock(mutex_);
  Tenant& tenant = tenants_.at(lease->tenant);
  tenant.retired.emplace_back(lease.release());
}

// False if the tenant has nothing to wait for.
bool Ring::await_oldest(const TenantId& id) {
  std::unique_lock lock(mutex_);
  const auto found = tenants_.find(id);
  if (found == tenants_.end() || found->second.retired.empty()) {
    return false;
  }
  // Taken out of the list, so that no other thread frees it during the wait.
  auto& retired = found->second.retired;
  std::unique_ptr<Slot> oldest = std::move(retired.front());
  retired.pop_front();
  lock.unlock();
  try {
    oldest->copied->wait();
  } catch (...) {
    lock.lock();
    retired.push_front(std::move(oldest));  // The copy may yet be running.
    throw;
  }
  lock.lock();
  free(*oldest);
  return true;
}

bool Ring::pin(const device::Device& device) {
  if (!memory_ && Clock::now() >= next_attempt_to_pin_) {
    try {
      const host::NodePreference near(device::numa_node_of(device.pci_address()));
      memory_ = device.allocate_host(device::HostKind::staging, capacity);
    } catch (const Error&) {
      next_attempt_to_pin_ = Clock::now() + pause_after_refusal;
    }
  }
  return memory_ != nullptr;
}

void Ring::reclaim(const TenantId& asking) {
  for (auto& [id, tenant] : tenants_) {
    if (id != asking || tenant.held >= worth_polling) {
      const auto running = std::ranges::partition_point(
          tenant.retired, [](const auto& slot) { return slot->copied->done(); });
      std::for_each(tenant.retired.begin(), running, [&](const auto& slot) { free(*slot); });
      tenant.retired.erase(tenant.retired.begin(), running);
    }
  }
  std::erase_if(tenants_, [](const auto& entry) { return entry.second.held == 0; });
}

void Ring::free(const Slot& slot) {
  space_.give_back(static_cast<std::uint64_t>(slot.data - memory_->bytes().data()), slot.bytes);
  tenants_.at(slot.tenant).held -= slot.bytes;
}

}  // namespace linerate::move
