#pragma once

// What the fuzzers feed. Each function passes over input that is properly refused, and throws for
// anything else that is amiss.

#include <string_view>

namespace linerate::fuzz {

void size(std::string_view text);
void sweep(std::string_view text);
void transfer_spec(std::string_view text);
void results(std::string_view text);

}  // namespace linerate::fuzz
