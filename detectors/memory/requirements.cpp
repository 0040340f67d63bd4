#include "detectors/memory/requirements.h"

#include "detectors/findings/words.h"
#include "emu/abi/entry_points.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

const char* name_of_window(Window window) {
  switch (window) {
    case Window::shared: return "shared";
    case Window::local: return "local";
    case Window::constant: return "constant";
    default: return "global";
  }
}

// `describe` gets the name of the memory, and fills in the message, the reason and the hint.
template <class Describe>
void report_operand(Kind kind, const emu::Lane& lane, const emu::Site& site, const emu::Object& object,
                    const Describe& describe) {
  const Place place = place_of(lane, site);
  count_finding({.kind = kind, .first = place, .variable = object.variable}, [&](Finding& finding) {
    const Activity& activity = *state_of(lane).activity;
    const bool is_named = &object != &emu::local_memory && object.space != Space::none;
    finding.locations.push_back(locate(place, Role::call, "", name_of(lane)));
    if (is_named) add_object(finding, object);
    add_activity(finding, activity);
    describe(finding, is_named ? name_of(object) : "a local variable");
    finding.message += " in " + name_of(activity);
  });
}

void report_outside_shared_memory(const emu::Lane& lane, const emu::Site& site) {
  report_operand(Kind::invalid_pointer, lane, site, emu::no_memory,
                 [](Finding& finding, const std::string& /*memory*/) {
                   finding.message = "an instruction for shared memory is given an address outside it";
                   finding.why =
                       "either the offset is too large, or the address is not what __cvta_generic_to_shared makes of a "
                       "shared one.";
                 });
}

}  // namespace

void report_wait_in_another_block(const emu::Lane& lane, const emu::Site& site, const emu::Object& barrier) {
  if (is_muted(lane)) return;
  report_operand(Kind::invalid_pointer, lane, site, barrier, [](Finding& finding, const std::string& memory) {
    finding.message = fmt::format("a thread waits at an mbarrier in another block's {}", memory);
    finding.why = "mbarrier.try_wait and test_wait work in the thread's own shared memory only.";
    finding.hint = "give the waiting block a barrier of its own, and let the other block arrive there.";
  });
}

extern "C" void __warpsan_missed_requirement(emu::Lane* lane, const emu::Site* site, emu::Object* derived_from,
                                             void* address, unsigned alignment, Window window) {
  const emu::Object& object = derived_from->space != Space::none ? *derived_from : emu::object_at(*lane, address);
  if (object.space == Space::scratch || is_muted(*lane)) return;
  if (object.space == Space::none) {
    // The checks of the accesses report this too, but could only call the address a pointer to the host's memory.
    if (window == Window::shared) report_outside_shared_memory(*lane, *site);
    return;
  }
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  if (!is_in_window(object.space, window)) {
    report_operand(Kind::invalid_pointer, *lane, *site, object, [&](Finding& finding, const std::string& memory) {
      finding.message =
          fmt::format("an instruction for {} memory is given the address of {}", name_of_window(window), memory);
      finding.why = fmt::format("the instruction works in {} memory only, and a GPU may stop the kernel otherwise.",
                                name_of_window(window));
      finding.hint = fmt::format("use plain accesses or scalar atomics for data that is not in {} memory.",
                                 name_of_window(window));
      if (object.space == Space::local && window == Window::global && alignment >= 64)
        finding.hint = "declare the kernel's parameter as `const __grid_constant__ CUtensorMap`, and do not copy it.";
    });
  } else if (value % alignment != 0) {
    report_operand(Kind::misaligned, *lane, *site, object, [&](Finding& finding, const std::string& memory) {
      finding.message = object.begin != 0
                            ? fmt::format("misaligned operand at byte {} of {}", value - object.begin, memory)
                            : "misaligned operand in " + memory;
      finding.why = fmt::format(
          "the instruction needs an address that is a multiple of {}, and a GPU may stop the kernel otherwise.",
          alignment);
      finding.hint = fmt::format("make the offset, and the length of a row, multiples of {} bytes.", alignment);
    });
  }
}

}  // namespace warpsan::detect
