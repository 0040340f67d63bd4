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
  BlockState& state = state_of(block);
  const bool has_filter = block.runs_warps() && bytes != 0 && !state.is_exposed;
  state.shared_filter = has_filter ? &block.attachments.get<SharedShadow>().filter : nullptr;
  if (bytes == 0) return;
  const auto window = reinterpret_cast<std::uintptr_t>(block.shared_window);
  std::unique_ptr<Shadow>& shadow = block.attachments.get<SharedShadow>().shadow;
  if (shadow == nullptr || !shadow->covers(window, bytes))
    shadow = std::make_unique<Shadow>(window, bytes, Space::shared);
  const bool has_tiles = (block.execution->launch.kernel->code.traits & emu::KernelCode::kAsynchronous) != 0;
  shadow->tiles = has_tiles ? std::make_unique<TileCells>(*shadow, window, bytes) : nullptr;
  std::vector<const emu::Object*> filtered;
  for (emu::Object& object : block.shared()) {
    shadow->attach(object);
    if (state.is_exposed) set_fast_size(object, 0);
    if (has_filter) filtered.push_back(&object);
  }
  if (has_filter) state.shared_filter->prepare(state);
  shadow->set_filtered(std::move(filtered));
}

void clear_shared_shadow(emu::Block& block) {
  if (block.shared().empty()) return;
  Shadow& shadow = *shadow_of(block.shared().front());
  if (SharedFilter* filter = state_of(block).shared_filter) {
    filter->begin_block();
  } else if (shadow.tiles != nullptr) {
    shadow.tiles->clear();
  } else {
    for (const emu::Object& object : block.shared()) shadow.clear(object);
  }
  shadow.forget_histories();
}

}  // namespace warpsan::detect
