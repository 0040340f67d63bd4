#include "detectors/shadow/lifetime.h"

#include <memory>

#include "detectors/shadow/retirement.h"
#include "detectors/shadow/shadow.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::detect {
namespace {

struct SharedShadow {
  std::unique_ptr<Shadow> shadow;
};

}  // namespace

void create_shadow(emu::Object& object) {
  if (object.space == Space::scratch || (object.variable != nullptr && object.variable->literal)) return;
  auto* shadow = new Shadow(object.begin, object.size);
  shadow->starts_written = object.family == emu::Family::variable || object.family == emu::Family::registered;
  shadow->written_unseen = object.allocated_at == nullptr;
  shadow->attach(object);
}

void destroy_shadow(emu::Object& object) {
  set_fast_size(object, 0);
  if (object.shadow == nullptr) return;
  if (__warpsan_current_lane == nullptr) {
    delete shadow_of(object);
    object.shadow = nullptr;
    return;
  }
  retire_shadow(std::unique_ptr<Shadow>(shadow_of(object)));
}

void attach_shared_shadow(emu::Block& block) {
  const std::size_t bytes = block.execution->shared_window_bytes;
  if (bytes == 0) return;
  const auto window = reinterpret_cast<std::uintptr_t>(block.shared_window);
  std::unique_ptr<Shadow>& shadow = block.attachments.get<SharedShadow>().shadow;
  if (shadow == nullptr || !shadow->covers(window, bytes)) shadow = std::make_unique<Shadow>(window, bytes);
  for (emu::Object& object : block.shared()) shadow->attach(object);
}

void clear_shared_shadow(emu::Block& block) {
  if (block.shared().empty()) return;
  Shadow& shadow = *shadow_of(block.shared().front());
  for (const emu::Object& object : block.shared()) shadow.clear(object);
  shadow.forget_histories();
}

}  // namespace warpsan::detect
