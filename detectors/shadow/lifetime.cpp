#include "detectors/shadow/lifetime.h"

#include <memory>

#include "detectors/shadow/retirement.h"
#include "detectors/shadow/shadow.h"
#include "detectors/shadow/shared_filter.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::detect {
namespace {

struct SharedShadow {
  std::unique_ptr<Shadow> shadow;
  SharedFilter filter;
};

}  // namespace

void create_shadow(emu::Object& object) {
  if (object.space == Space::scratch || (object.variable != nullptr && object.variable->literal)) return;
  auto* shadow = new Shadow(object.begin, object.size, object.space);
  shadow->starts_written = object.family == emu::Family::variable || object.family == emu::Family::registered;
  shadow->written_unseen = object.allocated_at == nullptr;
  shadow->attach(object);
}

void destroy_shadow(emu::Object& object) {
  set_fast_size(object, 0);
  if (object.shadow == nullptr) return;
  drop_logs_of(object);
  if (__warpsan_current_lane == nullptr) {
    delete shadow_of(object);
    object.shadow = nullptr;
    return;
  }
  retire_shadow(std::unique_ptr<Shadow>(shadow_of(object)));
}

void attach_shared_shadow(emu::Block& block) {
  state_of(block).read_logs = block.runs_warps() ? &block.attachments.get<BlockReadLogs>() : nullptr;
  const std::size_t bytes = block.execution->shared_window_bytes;
  state_of(block).shared_filter =
      block.runs_warps() && bytes != 0 ? &block.attachments.get<SharedShadow>().filter : nullptr;
  if (bytes == 0) return;
  const auto window = reinterpret_cast<std::uintptr_t>(block.shared_window);
  std::unique_ptr<Shadow>& shadow = block.attachments.get<SharedShadow>().shadow;
  if (shadow == nullptr || !shadow->covers(window, bytes))
    shadow = std::make_unique<Shadow>(window, bytes, Space::shared);
  for (emu::Object& object : block.shared()) shadow->attach(object);
  std::vector<const emu::Object*> filtered;
  if (block.runs_warps()) {
    state_of(block).shared_filter->prepare(state_of(block));
    for (const emu::Object& object : block.shared()) filtered.push_back(&object);
  }
  shadow->set_filtered(std::move(filtered));
}

void clear_shared_shadow(emu::Block& block) {
  if (block.shared().empty()) return;
  Shadow& shadow = *shadow_of(block.shared().front());
  if (block.runs_warps()) {
    state_of(block).shared_filter->begin_block();
  } else {
    for (const emu::Object& object : block.shared()) shadow.clear(object);
  }
  shadow.forget_histories();
}

}  // namespace warpsan::detect
