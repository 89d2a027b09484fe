#pragma once

#include <cstddef>

namespace linerate::move {

// `next` is the source that the caller will copy after this one, if it knows.

/// `memcpy` with streaming stores, which neither read the destination first nor leave it in a
/// cache for a DMA engine to fetch line by line. The stores are fenced before it returns.
void stream_copy(std::byte* destination, const std::byte* source, std::size_t bytes,
                 const std::byte* next = nullptr);

/// Whether the processor can push a line from a core's cache out to the shared one, as Xeons can
/// since Sapphire Rapids.
bool has_demotion();

/// `memcpy` that leaves the destination in the shared cache, from which DMA reads at full speed.
void demoting_copy(std::byte* destination, const std::byte* source, std::size_t bytes,
                   const std::byte* next = nullptr);

}  // namespace linerate::move
