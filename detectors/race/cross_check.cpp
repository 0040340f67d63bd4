#include "detectors/race/cross_check.h"

#include <fmt/core.h>

#include "detectors/findings/words.h"
#include "detectors/race/rule.h"
#include "detectors/shadow/shadow.h"
#include "emu/core/device/device.h"

namespace warpsan::detect::cross_check {
namespace {

bool is_shared_with_host(const emu::Object& object) {
  return object.space == Space::managed || object.space == Space::pinned;
}

void require(bool condition, const char* otherwise, const CurrentAccess& access, std::uintptr_t address) {
  if (condition) return;
  const emu::Frame* frame = access.site->frame;
  const std::string text =
      fmt::format("{}: byte {} of {}, for {} in {}, at {}:{}", otherwise, address - access.object->begin,
                  name_of_element(*access.object, access.object->begin, 0), name_of(EpochOwner(access.epoch)),
                  name_of(*access.activity), frame != nullptr ? frame->file : "", frame != nullptr ? frame->line : 0);
  fail_assertion({text.c_str(), __FILE_NAME__, __LINE__});
}

}  // namespace

void after_general_path(const CurrentAccess& access, void (*rule)(History&, const CurrentAccess&, std::uintptr_t)) {
  const emu::Object& object = *access.object;
  Shadow& shadow = *shadow_of(object);
  const bool is_alone = emu::settings().jobs == 1 && !is_shared_with_host(object);
  CurrentAccess mirrored = access;
  mirrored.copy = CurrentAccess::Copy::for_mirror;
  bool meets_unwritten = false;
  shadow.mirror.for_each_span(
      access.address, access.size, [&](std::uintptr_t address, std::size_t size, Mirror::Span& span) {
        meets_unwritten |= !span.history.written && (span.history.touched || !shadow.starts_written);
        mirrored.cell_size = size;
        rule(span.history, mirrored, address);
        require(span.raced_in_shadow || !span.raced_in_mirror, "a fast path has lost a race", access, address);
        require(span.raced_in_mirror || !span.raced_in_shadow || !is_alone, "a fast path has made a race up", access,
                address);
      });
  // Whether the host has written such memory is told from its contents.
  if (is_shared_with_host(object) || (access.type.writes() && (access.site->flags & emu::Site::kReadsToo) == 0)) return;
  require(access.met_unwritten || !meets_unwritten || !is_alone, "a fast path has lost a read of unwritten memory",
          access, access.address);
  require(meets_unwritten || !access.met_unwritten, "a fast path has lost a write", access, access.address);
}

void after_fast_path(const emu::Lane& lane, const emu::Site& site, const emu::Object& object, const void* address,
                     std::size_t bytes) {
  CurrentAccess access(lane, site, object);
  access.address = reinterpret_cast<std::uintptr_t>(address);
  access.size = bytes;
  after_general_path(access, check_and_remember);
}

void note_race(const CurrentAccess& access, std::uintptr_t address) {
  shadow_of(*access.object)
      ->mirror.for_each_span(address, access.cell_size, [&](auto /*address*/, auto /*size*/, Mirror::Span& span) {
        (access.copy == CurrentAccess::Copy::for_mirror ? span.raced_in_mirror : span.raced_in_shadow) = true;
      });
}

}  // namespace warpsan::detect::cross_check
