#pragma once

#include <linerate/error.hpp>

namespace linerate {

/// Runs a wait in a destructor, or while another error is on its way. Failed work has ended too.
template <class Wait>
void quietly(const Wait& wait) {
  try {
    wait();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there is no one to tell
  }
}

}  // namespace linerate
