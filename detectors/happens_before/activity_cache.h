// Whether other activities happen before a launch, for the few that its block has met last.
//
// The watermark stops at the first operation that the launch does not follow, so with several streams most epochs lie
// above it. Looking each one up in the launch's vector clock would take ten times as long as the rest of its check.
#pragma once

#include <array>
#include <optional>

#include "detectors/happens_before/epoch.h"

namespace warpsan::detect {

class ActivityCache {
 public:
  [[nodiscard, gnu::always_inline]] std::optional<bool> find(Epoch epoch) const {
    for (const Answer& answer : answers_) {
      if (answer.epochs.contains(epoch)) return answer.happens_before;
    }
    return std::nullopt;
  }
  void add(EpochRange epochs, bool happens_before) { answers_[oldest_++ % answers_.size()] = {epochs, happens_before}; }

 private:
  struct Answer {
    EpochRange epochs;
    bool happens_before = false;
  };

  std::array<Answer, 8> answers_{};
  unsigned oldest_ = 0;
};

}  // namespace warpsan::detect
