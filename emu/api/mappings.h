// Which reserved addresses have memory behind them. The driver API's virtual memory calls change this, and copies and
// questions about pointers consult it.
#pragma once

#include <array>
#include <map>

#include "emu/api/call.h"

namespace warpsan::api {

// Memory from cuMemCreate. It lasts while the program holds its handle or it is mapped.
struct PhysicalMemory {
  static constexpr const char* kNoun = "allocation handle";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  // Counts toward the device's memory, and keeps the contents while they are not mapped.
  emu::Object* store = nullptr;
  void* handle = nullptr;
  int references = 1;
  bool mapped = false;
  bool has_contents = false;
};

struct Mapping {
  std::uintptr_t begin = 0;
  std::size_t bytes = 0;
  std::shared_ptr<PhysicalMemory> memory;
  std::array<cudaMemAccessFlags, kMaxDevices> access{};

  [[nodiscard]] std::uintptr_t end() const { return begin + bytes; }
};

// By their first address.
using Mappings = std::map<std::uintptr_t, Mapping>;

// Null if the address is not mapped.
inline Mapping* mapping_at(std::uintptr_t address) {
  const auto next = global<Mappings>().upper_bound(address);
  if (next == global<Mappings>().begin()) return nullptr;
  Mapping& before = std::prev(next)->second;
  return address < before.end() ? &before : nullptr;
}

inline bool is_mapped(std::uintptr_t address, std::size_t bytes) {
  const Mapping* mapping = mapping_at(address);
  while (mapping != nullptr && mapping->end() - address < bytes) mapping = mapping_at(mapping->end());
  return mapping != nullptr;
}

}  // namespace warpsan::api
