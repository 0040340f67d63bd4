#include "tests/reference/common_choices.h"

namespace reference {
namespace {

Step random_host_step(Random& random, unsigned hot_bytes, bool managed) {
  using enum Step::Kind;
  Step step;
  step.kind = random.one_of({fill, copy, record, record, wait, wait, synchronize, synchronize, elapsed_time,
                             managed ? host_read : download, managed ? host_write : upload});
  step.event = random.below(kEvents);
  step.size = 1 + random.below(12);
  step.offset = random.below(hot_bytes);
  step.source = step.offset + step.size + random.below(8);
  return step;
}

}  // namespace

Program surround_with_host_steps(Random& random, unsigned hot_bytes, const std::function<Launches()>& make_launches) {
  Program program;
  const bool one_stream = random.chance(40), managed = random.chance(60);
  const auto add_on_one_stream = [&](std::vector<Step> steps) {
    const unsigned stream = one_stream ? 0 : random.below(kStreams);
    for (Step& step : steps) program.emplace_back(std::move(step)).stream = stream;
  };
  const auto add_host_steps = [&](unsigned count) {
    for (; count > 0; --count) add_on_one_stream({random_host_step(random, hot_bytes, managed)});
  };
  for (unsigned left = 1 + random.below(3); left > 0; --left) {
    add_host_steps(random.below(4));
    add_on_one_stream(make_launches());
  }
  add_host_steps(random.below(3));
  return program;
}

std::shared_ptr<const Call> random_call(Random& random) {
  Call call{.positions = random.one_of({1000U, 1024U, 5000U})};
  const unsigned always_percent = random.one_of({0U, 0U, 0U, 20U});
  const auto overlap = [&](unsigned never_percent) {
    if (random.chance(always_percent)) return Overlap::always;
    return random.chance(never_percent) ? Overlap::never : Overlap::same_position;
  };
  for (unsigned role = 0; role < Call::kRoles; ++role) {
    call.overlaps[role][role] = overlap(10);
    for (unsigned other = 0; other < role; ++other) {
      const bool have_positions = !call.has_no_positions(role) && !call.has_no_positions(other);
      call.overlaps[role][other] = call.overlaps[other][role] = overlap(have_positions ? 35 : 100);
    }
  }
  return std::make_shared<const Call>(call);
}

unsigned random_mask(Random& random) {
  return random.one_of({~0U, ~0U, 0b011U, 0b101U, 0b110U, 0b111U, random.bits()});
}

BarrierMembers random_barrier_members(Random& random, unsigned threads) {
  const unsigned warps = threads / kWarpSize;
  const unsigned waiting = 1 + random.below(warps), arriving = random.below(warps - waiting + 1);
  const unsigned first = random.below(warps - waiting - arriving + 1);
  const bool waiting_first = random.chance(50);
  return {.first_waiting = kWarpSize * (waiting_first ? first : first + arriving),
          .waiting = kWarpSize * waiting,
          .first_arriving = kWarpSize * (waiting_first ? first + waiting : first),
          .arriving = kWarpSize * arriving};
}

}  // namespace reference
