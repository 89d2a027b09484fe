#pragma once

// One file that a run writes.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace linerate::cli {

/// The file that `pattern` names, through any links. Throws `UsageError`, naming `flag`, unless it
/// can be written and is none of the inputs.
std::filesystem::path target_of(const std::string& flag, const std::string& pattern,
                                const std::vector<std::string>& inputs);

/// Whole or not at all. Throws `std::system_error`.
void replace_file(const std::filesystem::path& target, std::string_view text);

}  // namespace linerate::cli
