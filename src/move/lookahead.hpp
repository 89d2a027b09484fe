#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <utility>
#include <vector>

#include "move/worker_pool.hpp"

namespace linerate::move {

/// Numbered values that the workers make a little before the caller takes them.
template <class Value>
class Lookahead : Immovable {
 public:
  template <class Make>
  Lookahead(std::uint64_t count, Make make)
      : count_(count),
        made_(std::min(count, depth)),
        job_(count, count - 1, [this, make](std::uint64_t number) {
          Made& made = made_[number % depth];
          try {
            made = {.value = make(number)};
          } catch (...) {
            made.failure = std::current_exception();
          }
        }) {}

  [[nodiscard]] std::uint64_t size() const { return count_; }

  /// Numbers must rise, and may be skipped. Throws what making that value threw.
  Value take(std::uint64_t number) {
    // No place is offered before its last value has been made.
    for (; next_ <= number; ++next_) {
      job_.offer(std::min(next_ + depth, count_));
      job_.finish(next_ + 1);
    }
    Made& made = made_[number % depth];
    if (made.failure) {
      std::rethrow_exception(made.failure);
    }
    return std::move(made.value);
  }

 private:
  static constexpr std::uint64_t depth = 32;

  struct Made {
    Value value{};
    std::exception_ptr failure;
  };

  std::uint64_t count_;
  std::uint64_t next_ = 0;
  std::vector<Made> made_;
  Job job_;  // Last, since its destructor finishes work that uses the rest.
};

}  // namespace linerate::move
