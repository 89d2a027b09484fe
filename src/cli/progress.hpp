#pragma once

#include <cstddef>

#include "host/immovable.hpp"
#include "host/units.hpp"
#include "measure/result.hpp"

namespace linerate::cli {

/// One line on stderr that names the row under way, if stderr is a terminal. It is wiped at the
/// end.
class Progress : Immovable {
 public:
  Progress();
  ~Progress();

  void show(const measure::Case& asked, std::size_t number, std::size_t total,
            std::optional<Seconds> time_left) const;

 private:
  bool on_terminal_;
};

}  // namespace linerate::cli
