#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

namespace linerate::move {

/// The first reason for which a run has to stop. Any thread may give one.
class Halt {
 public:
  [[nodiscard]] bool raised() const { return raised_; }

  void raise(const std::exception_ptr& reason) {
    const std::scoped_lock lock(mutex_);
    reason_ = reason_ ? reason_ : reason;
    raised_ = true;
  }

  /// Raises what `work` throws.
  template <class Work>
  void guard(const Work& work) {
    try {
      work();
    } catch (...) {
      raise(std::current_exception());
    }
  }

  /// Null if there is none.
  std::exception_ptr take() {
    const std::scoped_lock lock(mutex_);
    raised_ = false;
    return std::exchange(reason_, nullptr);
  }

 private:
  std::mutex mutex_;
  std::exception_ptr reason_;
  std::atomic<bool> raised_ = false;
};

}  // namespace linerate::move
