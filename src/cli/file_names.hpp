#pragma once

#include <string>

namespace linerate::cli {

/// `name` with this host's name for `{host}`, and this process's rank for `{rank}`. Throws
/// `UsageError` for another word in braces, with which all ranks would write one file.
std::string fill_in(const std::string& name);

}  // namespace linerate::cli
