// Counts how often random programs use each feature, so that a generator which stops reaching one fails the test.
#pragma once

#include <map>
#include <string_view>

#include "tests/reference/reference_detector.h"

namespace reference {

class Coverage {
 public:
  // The names are those of the table in coverage.cpp.
  void require(const std::vector<std::string_view>& features);
  void add(const Program& program, const Verdict& verdict);

  // Whether each feature took part in a race, and was also in a program without one.
  [[nodiscard]] bool is_complete() const;
  [[nodiscard]] std::string table() const;

 private:
  struct Counts {
    unsigned long used = 0, raced = 0, race_free = 0;  // in programs

    [[nodiscard]] bool is_complete() const { return raced != 0 && race_free != 0; }
  };

  std::map<std::string_view, Counts> counts_;
};

}  // namespace reference
