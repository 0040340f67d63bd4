// NVTX's heaps and regions, in terms of the pool annotations of <warpsan/pool.h>.
#include <nvtx3/nvToolsExtMem.h>
#include <warpsan/pool.h>

#include <map>
#include <mutex>

#include "detectors/memory/poison.h"
#include "emu/core/events/hooks.h"
#include "emu/core/memory/modules.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

// Each by its start, which is also its handle.
struct NvtxPools {
  SpinLock lock;
  std::map<const char*, std::size_t> heaps, regions;

  [[nodiscard]] bool is_in_a_heap(const char* address) const {
    const auto after = heaps.upper_bound(address);
    return after != heaps.begin() && address < std::prev(after)->first + std::prev(after)->second;
  }
  void forget_regions(const char* start, std::size_t bytes) {
    regions.erase(regions.lower_bound(start), regions.lower_bound(start + bytes));
  }
};

NvtxPools& nvtx_pools() { return immortal<NvtxPools>(); }

[[noreturn]] void refuse_annotation(std::string_view what) {
  emu::hooks::on_unsupported(what, emu::current_call_site());
}

void require_addresses(std::uint32_t type) {
  if (type != NVTX_MEM_TYPE_VIRTUAL_ADDRESS)
    refuse_annotation("NVTX heaps and regions that are not ranges of addresses");
}

// A batch says how far apart its elements are. Programs that have only one often leave that 0.
template <class Element>
const Element& element_of(const void* elements, std::size_t stride, std::size_t index) {
  return *reinterpret_cast<const Element*>(static_cast<const char*>(elements) +
                                           index * (stride != 0 ? stride : sizeof(Element)));
}

}  // namespace
}  // namespace warpsan::detect

using namespace warpsan::detect;

nvtxMemHeapHandle_t nvtxMemHeapRegister(nvtxDomainHandle_t /*domain*/, const nvtxMemHeapDesc_t* heap) {
  require_addresses(heap->type);
  const auto& range = *static_cast<const nvtxMemVirtualRangeDesc_t*>(heap->typeSpecificDesc);
  // A heap that only describes a layout is all in use.
  if (heap->usage == NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR) {
    const std::scoped_lock guard(nvtx_pools().lock);
    nvtx_pools().heaps[static_cast<const char*>(range.ptr)] = range.size;
    __warpsan_pool_release(range.ptr, range.size);
  }
  return static_cast<nvtxMemHeapHandle_t>(const_cast<void*>(range.ptr));
}

void nvtxMemHeapReset(nvtxDomainHandle_t /*domain*/, nvtxMemHeapHandle_t heap) {
  const std::scoped_lock guard(nvtx_pools().lock);
  const auto found = nvtx_pools().heaps.find(reinterpret_cast<const char*>(heap));
  if (found == nvtx_pools().heaps.end()) return;
  nvtx_pools().forget_regions(found->first, found->second);
  __warpsan_pool_release(found->first, found->second);
}

void nvtxMemHeapUnregister(nvtxDomainHandle_t /*domain*/, nvtxMemHeapHandle_t heap) {
  const std::scoped_lock guard(nvtx_pools().lock);
  const auto found = nvtx_pools().heaps.extract(reinterpret_cast<const char*>(heap));
  if (found.empty()) return;
  nvtx_pools().forget_regions(found.key(), found.mapped());
  poison_tail(Poison::pool, found.key(), found.mapped(), found.mapped());
}

void nvtxMemRegionsRegister(nvtxDomainHandle_t /*domain*/, const nvtxMemRegionsRegisterBatch_t* regions) {
  require_addresses(regions->regionType);
  const std::scoped_lock guard(nvtx_pools().lock);
  for (std::size_t i = 0; i < regions->regionCount; ++i) {
    const auto& range =
        element_of<nvtxMemVirtualRangeDesc_t>(regions->regionDescElements, regions->regionDescElementSize, i);
    if (regions->regionHandleElementsOut != nullptr)
      regions->regionHandleElementsOut[i] = static_cast<nvtxMemRegionHandle_t>(const_cast<void*>(range.ptr));
    // Outside a pool, a region is only something to give a name to.
    if (!nvtx_pools().is_in_a_heap(static_cast<const char*>(range.ptr))) continue;
    nvtx_pools().regions[static_cast<const char*>(range.ptr)] = range.size;
    __warpsan_pool_acquire(range.ptr, range.size);
  }
}

void nvtxMemRegionsResize(nvtxDomainHandle_t /*domain*/, const nvtxMemRegionsResizeBatch_t* regions) {
  require_addresses(regions->regionType);
  const std::scoped_lock guard(nvtx_pools().lock);
  for (std::size_t i = 0; i < regions->regionDescCount; ++i) {
    const auto& range =
        element_of<nvtxMemVirtualRangeDesc_t>(regions->regionDescElements, regions->regionDescElementSize, i);
    const auto found = nvtx_pools().regions.find(static_cast<const char*>(range.ptr));
    if (found == nvtx_pools().regions.end()) continue;
    const std::size_t before = std::exchange(found->second, range.size);
    if (range.size > before) {
      __warpsan_pool_acquire(found->first + before, range.size - before);
    } else {
      __warpsan_pool_release(found->first + range.size, before - range.size);
    }
  }
}

void nvtxMemRegionsUnregister(nvtxDomainHandle_t /*domain*/, const nvtxMemRegionsUnregisterBatch_t* regions) {
  const std::scoped_lock guard(nvtx_pools().lock);
  for (std::size_t i = 0; i < regions->refCount; ++i) {
    const auto& region = element_of<nvtxMemRegionRef_t>(regions->refElements, regions->refElementSize, i);
    const auto found = nvtx_pools().regions.extract(static_cast<const char*>(region.pointer));
    if (!found.empty()) __warpsan_pool_release(found.key(), found.mapped());
  }
}

// Like NVTX's other names, these are for a profiler.
void nvtxMemRegionsName(nvtxDomainHandle_t /*domain*/, const nvtxMemRegionsNameBatch_t* /*names*/) {}

nvtxMemPermissionsHandle_t nvtxMemPermissionsCreate(nvtxDomainHandle_t, int32_t) { refuse_annotation(__func__); }
void nvtxMemPermissionsAssign(nvtxDomainHandle_t, const nvtxMemPermissionsAssignBatch_t*) {
  refuse_annotation(__func__);
}
void nvtxMemPermissionsBind(nvtxDomainHandle_t, nvtxMemPermissionsHandle_t, uint32_t, uint32_t) {
  refuse_annotation(__func__);
}
void nvtxMemPermissionsUnbind(nvtxDomainHandle_t, uint32_t) { refuse_annotation(__func__); }
void nvtxMemPermissionsReset(nvtxDomainHandle_t, nvtxMemPermissionsHandle_t) { refuse_annotation(__func__); }
void nvtxMemPermissionsDestroy(nvtxDomainHandle_t, nvtxMemPermissionsHandle_t) { refuse_annotation(__func__); }
