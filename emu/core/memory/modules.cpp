#include "emu/core/memory/modules.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>

#include "emu/abi/entry_points.h"
#include "emu/core/events/hooks.h"
#include "emu/core/memory/instances.h"
#include "emu/core/memory/objects.h"
#include "emu/support/assertion.h"
#include "emu/support/spin_lock.h"

namespace warpsan::emu {

__thread const Site* __warpsan_current_call_site = nullptr;

namespace {

struct Registry {
  SpinLock lock;
  std::unordered_map<const void*, const Kernel*> kernels;
  // These own their text, since a library may be closed.
  std::map<std::string, const Kernel*, std::less<>> kernels_by_symbol;
  std::vector<std::string> child_kernels;  // the symbols of those that may not have been compiled yet
  std::unordered_map<const void*, const Variable*> variables;
  std::vector<const Variable*> shared_outside_kernels;
  std::uint32_t shared_variable_count = 0;
  std::uint32_t next_site_id = Site::kFirstSharedId;
};

Registry& registry() { return immortal<Registry>(); }

std::array<const Site*, Site::kIdLimit - Site::kFirstSharedId> shared_sites;

template <class Map, class Key>
typename Map::mapped_type look_up(const Map& map, Key key) {
  const std::scoped_lock guard(registry().lock);
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

void register_variable(Variable& variable) {
  if (variable.space != Space::shared && variable.object == nullptr) add_variable(variable);
  const std::scoped_lock guard(registry().lock);
  if (variable.host_symbol != nullptr) registry().variables.emplace(variable.host_symbol, &variable);
  if (variable.space == Space::shared) {
    variable.shared_index = registry().shared_variable_count++;
    if (variable.outside_kernels) registry().shared_outside_kernels.push_back(&variable);
  }
}

void register_variables_and_sites(const Module& module) {
  for (Variable* variable : std::span(module.variables, module.variable_count)) register_variable(*variable);
  for (const Site* site : std::span(module.sites, module.site_count)) shared_site_id(*site);
}

// The kernel or variable that has the same symbol as `wanted`.
template <class Record>
Record& counterpart(const Record& wanted, std::span<Record* const> records) {
  const auto found = std::ranges::find_if(records, [&](const Record* each) {
    return each->symbol != nullptr && std::strcmp(each->symbol, wanted.symbol) == 0;
  });
  WARPSAN_CHECK(found != records.end());
  return **found;
}

}  // namespace

void register_batch(const Module& batch, const Module& home) {
  for (Variable* variable : std::span(batch.variables, batch.variable_count)) {
    if (variable->symbol != nullptr)
      add_alias(*variable, counterpart(*variable, {home.variables, home.variable_count}));
  }
  register_variables_and_sites(batch);
  for (const Kernel* kernel : std::span(batch.kernels, batch.kernel_count))
    counterpart(*kernel, {home.kernels, home.kernel_count}).code = kernel->code;
}

const Kernel* find_kernel(const void* host_stub) { return look_up(registry().kernels, host_stub); }

const Kernel* find_kernel_by_symbol(std::string_view symbol) { return look_up(registry().kernels_by_symbol, symbol); }

std::vector<const Kernel*> deferred_child_kernels() {
  const std::scoped_lock guard(registry().lock);
  std::vector<const Kernel*> deferred;
  std::erase_if(registry().child_kernels, [&](std::string_view symbol) {
    const auto found = registry().kernels_by_symbol.find(symbol);
    if (found == registry().kernels_by_symbol.end()) return false;
    if (!found->second->code.exists()) deferred.push_back(found->second);
    return found->second->code.exists();
  });
  return deferred;
}

const Variable* find_variable(const void* host_symbol) { return look_up(registry().variables, host_symbol); }

const Site* current_call_site() { return __warpsan_current_call_site; }

bool call_result_is_used() {
  return __warpsan_current_call_site == nullptr || (__warpsan_current_call_site->flags & Site::kResultDropped) == 0;
}

std::uint32_t shared_site_id(const Site& site) {
  const std::atomic_ref id(const_cast<std::uint32_t&>(site.id));
  if (id.load(std::memory_order_acquire) == 0) {
    std::unique_lock guard(registry().lock);
    if (registry().next_site_id == Site::kIdLimit) {
      guard.unlock();
      hooks::on_limit("more than 65,536 instructions outside kernels touch checked memory");
    }
    if (id == 0) {
      shared_sites[registry().next_site_id - Site::kFirstSharedId] = &site;
      id = registry().next_site_id++;
    }
  }
  return id;
}

const Site& site_by_id(const Kernel* kernel, std::uint32_t id) {
  WARPSAN_CHECK(id >= Site::kFirstSharedId ? id < Site::kIdLimit
                                           : kernel != nullptr && id - 1 < kernel->code.site_count);
  return id >= Site::kFirstSharedId ? *shared_sites[id - Site::kFirstSharedId] : *kernel->code.sites[id - 1];
}

std::vector<const Variable*> shared_variables_of(const Kernel& kernel) {
  std::vector<const Variable*> result(kernel.code.shared_variables,
                                      kernel.code.shared_variables + kernel.code.shared_variable_count);
  if ((kernel.code.traits & KernelCode::kUnknownCalls) != 0) {
    const std::scoped_lock guard(registry().lock);
    for (const Variable* variable : registry().shared_outside_kernels) {
      if (std::ranges::find(result, variable) == result.end()) result.push_back(variable);
    }
  }
  return result;
}

std::uint32_t shared_index_limit() {
  const std::scoped_lock guard(registry().lock);
  return registry().shared_variable_count;
}

}  // namespace warpsan::emu

void warpsan::emu::__warpsan_register_records(const Module* module) {
  register_variables_and_sites(*module);
  const std::scoped_lock guard(registry().lock);
  for (std::uint32_t i = 0; i < module->kernel_count; ++i) {
    Kernel* kernel = module->kernels[i];
    kernel->module = module;
    const Kernel*& known = registry().kernels[kernel->host_stub];
    if (known == nullptr || !has_device_side(*known)) known = kernel;
    if (has_device_side(*known)) registry().kernels_by_symbol[known->symbol] = known;
  }
}

void warpsan::emu::__warpsan_register_child_kernel(const char* symbol, const void* /*definition*/) {
  const std::scoped_lock guard(registry().lock);
  registry().child_kernels.emplace_back(symbol);
}
