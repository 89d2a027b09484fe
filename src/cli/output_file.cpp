#include "cli/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <random>

#include <fmt/core.h>

#include "cli/arguments.hpp"
#include "cli/file_names.hpp"
#include "cli/interrupts.hpp"
#include "host/descriptor.hpp"

namespace linerate::cli {
namespace {

namespace fs = std::filesystem;

// A new file beside its target, which takes the target's place whole or not at all.
class Replacement : Immovable {
 public:
  explicit Replacement(const fs::path& target)
      : target_(target),
        failure_(fmt::format("cannot write '{}'", target.string())),
        draft_(target.parent_path() / fmt::format(".linerate-{:x}.tmp", std::random_device{}())),
        file_(host::checked_system(
            open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), failure_)) {}
  ~Replacement() { unlink(draft_.c_str()); }

  void commit(std::string_view text) const {
    if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
      fchmod(file_.get(), old.st_mode);
    }
    host::write_all(file_.get(), text, failure_);
    host::checked_system(fsync(file_.get()), failure_);
    host::checked_system(std::rename(draft_.c_str(), target_.c_str()), failure_);
  }

 private:
  Interrupts held_;  // A signal must not leave the draft behind.
  fs::path target_;
  std::string failure_;
  fs::path draft_;
  host::Descriptor file_;
};

// The file that `name` leads to, through any links, once it is known to be writable.
fs::path checked_target(const std::string& name, const std::vector<std::string>& inputs) {
  fs::path target = fs::weakly_canonical(fs::absolute(name));
  while (fs::is_symlink(target)) {  // To a file that does not exist yet.
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
  }
  if (fs::exists(target)) {
    if (!fs::is_regular_file(target)) {
      throw UsageError(fmt::format("'{}' is not a regular file", name));
    }
    for (const std::string& input : inputs) {
      if (std::error_code missing; fs::equivalent(input, target, missing)) {
        throw UsageError(fmt::format("'{}' is an input of this run; name another file", name));
      }
    }
    host::checked_system(access(target.c_str(), W_OK), fmt::format("cannot write '{}'", name));
  }
  const Replacement trial(target);
  return target;
}

}  // namespace

fs::path target_of(const std::string& flag, const std::string& pattern,
                   const std::vector<std::string>& inputs) {
  return for_flag(flag, [&] {
    const std::string name = fill_in(pattern);
    try {
      if (name != pattern) {
        fs::create_directories(fs::absolute(name).parent_path());
      }
      return checked_target(name, inputs);
    } catch (const std::system_error& error) {
      throw UsageError(fmt::format("cannot write '{}': {}", name, error.code().message()));
    }
  });
}

void replace_file(const fs::path& target, std::string_view text) {
  Replacement(target).commit(text);
}

}  // namespace linerate::cli
