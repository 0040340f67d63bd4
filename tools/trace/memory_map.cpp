#include "tools/trace/memory_map.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/trace/views.h"

namespace warpsan::trace {

void MemoryMap::add(const Event& access) {
  if (access.object == 0 || access.step) return;
  add({trace_.site(access.site).kind != "read", access.object, access.offset, access.size}, access.operation,
      access.size);
}

void MemoryMap::add_copies_and_flights() {
  constexpr std::int64_t kWord = 4;
  for (const auto& [id, flight] : trace_.flights) {
    for (const Region& region : flight.operands) add(region, flight.operation, kWord);
  }
  for (const auto& [id, operation] : trace_.operations) {
    for (const Region& region : operation.transfers) add(region, id, kWord);
  }
}

void MemoryMap::add(const Region& region, Id operation, std::int64_t element_size) {
  constexpr std::int64_t kMostCells = 1024;
  if (region.object == 0) return;
  const Object& object = trace_.object(region.object);
  Heat& heat = heat_[region.object];
  if (heat.cell_bytes == 0) {
    const std::int64_t unit = std::max<std::int64_t>(object.element_size != 0 ? object.element_size : element_size, 1);
    const std::int64_t size = std::max<std::int64_t>(object.size, 1);
    heat.cell_bytes = unit * (((size - 1) / unit / kMostCells) + 1);
    heat.reads = heat.writes = std::vector<std::int64_t>(((size - 1) / heat.cell_bytes) + 1);
    heat.name = trace_.name_of(region.object, trace_.operation(operation));
  }
  std::vector<std::int64_t>& counts = region.is_written ? heat.writes : heat.reads;
  for (std::int64_t row = 0, start = region.offset; row < region.rows && start < object.size;
       ++row, start += region.pitch) {
    const std::int64_t last = std::min((start + region.width - 1) / heat.cell_bytes, std::ssize(counts) - 1);
    for (std::int64_t cell = start / heat.cell_bytes; start >= 0 && cell <= last; ++cell) ++counts[cell];
  }
}

report::Json MemoryMap::to_json() const {
  report::Json list = report::Json::array();
  for (const auto& [id, heat] : heat_) {
    const Object& object = trace_.object(id);
    list.push_back({{"id", id},
                    {"name", heat.name},
                    {"about", fmt::format("{} memory, {}", object.space, origin_of(trace_, object))},
                    {"cellBytes", heat.cell_bytes},
                    {"reads", heat.reads},
                    {"writes", heat.writes}});
  }
  return list;
}

}  // namespace warpsan::trace
