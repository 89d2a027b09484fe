#pragma once

#include <string>
#include <vector>

namespace linerate::bench {

/// The table of figures: for each contest, linerate's speed as a multiple of another's.
class Scoreboard {
 public:
  /// Both times are for `input`. A peer that does not apply has zero, and is left out.
  void add(const std::string& work, const std::string& peer, const std::string& input,
           double peer_seconds, double own_seconds);
  /// For a figure that is no ratio.
  void remark(const std::string& sentence) { remarks_.push_back(sentence); }

  /// In Markdown.
  [[nodiscard]] std::string render() const;

 private:
  struct Line {
    std::string work;
    std::string peer;
    int inputs = 0;
    double log_sum = 0;
    double worst = 0;
    std::string worst_input;
  };

  std::vector<Line> lines_;
  std::vector<std::string> remarks_;
};

}  // namespace linerate::bench
