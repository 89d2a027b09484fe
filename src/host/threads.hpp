#pragma once

#include <functional>
#include <thread>

namespace linerate::host {

/// Starts one of the library's own threads. It is deaf to signals that are meant for the program,
/// and may use all of the process's CPUs, even if its creator is bound to one.
std::thread start_thread(const char* name, std::function<void()> work);

/// One turn of a wait that spins.
void relax();

}  // namespace linerate::host
