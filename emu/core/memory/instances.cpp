#include "emu/core/memory/instances.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "emu/core/events/hooks.h"
#include "emu/core/memory/objects.h"
#include "emu/core/memory/pages.h"
#include "emu/support/assertion.h"
#include "emu/support/spin_lock.h"

namespace warpsan::emu {
namespace {

struct DeviceVariable {
  std::vector<Variable*> records;
  std::array<Object*, kMaxDevices> instances{};  // the first is null while only declarations have been seen
  std::vector<std::byte> initial_value;          // empty if it is all zeros
  std::bitset<kMaxDevices> is_initialised;
};

struct DeviceVariables {
  SpinLock lock;
  std::map<std::uintptr_t, DeviceVariable> by_address;  // on device 0
  std::unordered_map<const Variable*, DeviceVariable*> by_record;
  std::optional<int> selected = 0;  // none if records or values are out of date
};

DeviceVariables& device_variables() { return immortal<DeviceVariables>(); }

// Whether the loader filled this address with zeros. A large array that starts so need not be read, or kept.
bool is_in_bss(std::uintptr_t address) {
  const auto search = [](dl_phdr_info* image, std::size_t /*size*/, void* wanted) -> int {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(wanted) - image->dlpi_addr;
    return std::ranges::any_of(std::span(image->dlpi_phdr, image->dlpi_phnum), [&](const ElfW(Phdr) & segment) {
      return segment.p_type == PT_LOAD && offset >= segment.p_vaddr + segment.p_filesz &&
             offset < segment.p_vaddr + segment.p_memsz;
    });
  };
  return dl_iterate_phdr(search, reinterpret_cast<void*>(address)) != 0;
}

// Nothing tells the runtime of a dlclose(), after which it would write to records and storage that are gone.
void keep_loaded(const Variable& record) {
  dl_find_object image{};
  if (_dl_find_object(const_cast<Variable*>(&record), &image) == 0 && *image.dlfo_link_map->l_name != '\0')
    dlopen(image.dlfo_link_map->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

// Leaves alone the pages that were never touched.
void clear_touched(std::span<std::byte> bytes) {
  for (std::size_t offset = 0; offset < bytes.size(); offset += kPageBytes) {
    const std::span<std::byte> page = bytes.subspan(offset, std::min(kPageBytes, bytes.size() - offset));
    if (std::ranges::any_of(page, [](std::byte each) { return each != std::byte{0}; }))
      std::ranges::fill(page, std::byte{0});
  }
}

Object& instance_on(int device, DeviceVariable& variable);

// An initial value may hold the addresses of variables, which are device 0's until they are moved here.
void relocate(const Object& instance) {
  auto& all = device_variables().by_address;
  for (std::uintptr_t& word : std::span(static_cast<std::uintptr_t*>(instance.data()), instance.size / sizeof(void*))) {
    const auto next = all.upper_bound(word);
    if (next == all.begin()) continue;
    auto& [begin, target] = *std::prev(next);
    if (target.instances[0] != nullptr && target.instances[0]->contains(word, 0))
      word += instance_on(instance.device, target).begin - begin;
  }
}

Object& instance_on(int device, DeviceVariable& variable) {
  Object*& instance = variable.instances.at(device);
  if (variable.is_initialised.test(device)) return *instance;
  variable.is_initialised.set(device);
  if (instance == nullptr) {
    const Object& first = *variable.instances[0];
    instance =
        adopt(reserve_pages(first.size + 1), first.size, first.space, Family::variable, "", first.variable, device);
    WARPSAN_CHECK(instance != nullptr);
  } else {
    clear_touched({static_cast<std::byte*>(instance->data()), instance->size});
    hooks::on_release(*instance);
    hooks::on_allocate(*instance);
  }
  std::ranges::copy(variable.initial_value, static_cast<std::byte*>(instance->data()));
  if (device != 0 && !variable.initial_value.empty()) relocate(*instance);
  return *instance;
}

void add_record(DeviceVariable& variable, Variable& record) {
  DeviceVariables& all = device_variables();
  variable.records.push_back(&record);
  all.by_record[&record] = &variable;
  all.selected.reset();
}

}  // namespace

void add_variable(Variable& record) {
  const auto address = reinterpret_cast<std::uintptr_t>(record.address);
  const bool is_declaration = record.size == 0 && *record.name == '\0';
  if (!is_declaration) {
    // Several translation units may describe one inline variable.
    record.object = find_object(record.address);
    if (record.object == nullptr)
      record.object = adopt(record.address, record.size, record.space, Family::variable, "", &record);
  }
  if (record.literal || record.space == Space::managed) return;
  keep_loaded(record);
  const bool starts_as_zeros = record.size > kPageBytes && is_in_bss(address);

  const std::scoped_lock guard(device_variables().lock);
  DeviceVariable& variable = device_variables().by_address[address];
  add_record(variable, record);
  if (is_declaration || variable.instances[0] != nullptr) return;
  variable.instances[0] = record.object;
  variable.is_initialised.set(0);
  const auto* value = static_cast<const std::byte*>(record.address);
  if (!starts_as_zeros) variable.initial_value.assign(value, value + record.size);
}

void add_alias(Variable& record, const Variable& original) {
  DeviceVariables& all = device_variables();
  const std::scoped_lock guard(all.lock);
  record.address = original.address;
  record.object = original.object;
  if (const auto found = all.by_record.find(&original); found != all.by_record.end())
    add_record(*found->second, record);
}

std::byte* address_on(int device, const Variable& record) {
  DeviceVariables& all = device_variables();
  const std::scoped_lock guard(all.lock);
  const auto found = all.by_record.find(&record);
  return static_cast<std::byte*>(found != all.by_record.end() ? instance_on(device, *found->second).data()
                                                              : record.address);
}

void select_instances(int device) {
  DeviceVariables& all = device_variables();
  const std::scoped_lock guard(all.lock);
  if (std::exchange(all.selected, device) == device) return;
  for (auto& [address, variable] : all.by_address) {
    if (variable.instances[0] == nullptr) continue;
    Object& instance = instance_on(device, variable);
    for (Variable* record : variable.records) {
      record->address = instance.data();
      record->object = &instance;
    }
  }
}

// Many programs reset the device as they end, so the work is left for the next use.
void reset_instances(int device) {
  DeviceVariables& all = device_variables();
  const std::scoped_lock guard(all.lock);
  for (auto& [address, variable] : all.by_address) variable.is_initialised.reset(device);
  all.selected.reset();
}

}  // namespace warpsan::emu
