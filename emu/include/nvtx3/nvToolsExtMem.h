// NVTX's description of a pool allocator. A registered heap is off limits, but for the regions that are registered in
// it. Names change nothing, and permissions end the run with status 69.
#pragma once

#include <nvtx3/nvToolsExt.h>

#define NVTX_EXT_COMPATID_MEM 0x0102

#define NVTX_MEM_HEAP_HANDLE_PROCESS_WIDE ((nvtxMemHeapHandle_t)0)
#define NVTX_MEM_HEAP_HANDLE_NO_TOOL ((nvtxMemHeapHandle_t)(intptr_t)-1)
#define NVTX_MEM_REGION_HANDLE_NO_TOOL ((nvtxMemRegionHandle_t)(intptr_t)-1)
#define NVTX_MEM_PERMISSIONS_HANDLE_PROCESS_WIDE ((nvtxMemPermissionsHandle_t)0)
#define NVTX_MEM_PERMISSIONS_HANDLE_NO_TOOL ((nvtxMemPermissionsHandle_t)(intptr_t)-1)

#define NVTX_MEM_HEAP_USAGE_UNKNOWN 0
#define NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR 1
#define NVTX_MEM_HEAP_USAGE_TYPE_LAYOUT 2
#define NVTX_MEM_TYPE_UNKNOWN 0
#define NVTX_MEM_TYPE_VIRTUAL_ADDRESS 1
#define NVTX_MEM_REGION_REF_TYPE_UNKNOWN 0
#define NVTX_MEM_REGION_REF_TYPE_POINTER 1
#define NVTX_MEM_REGION_REF_TYPE_HANDLE 2
#define NVTX_MEM_PERMISSIONS_CREATE_FLAGS_NONE 0
#define NVTX_MEM_PERMISSIONS_CREATE_FLAGS_EXCLUDE_GLOBAL_READ 1
#define NVTX_MEM_PERMISSIONS_CREATE_FLAGS_EXCLUDE_GLOBAL_WRITE 2
#define NVTX_MEM_PERMISSIONS_CREATE_FLAGS_EXCLUDE_GLOBAL_ATOMIC 4
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_NONE 0
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_READ 1
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_WRITE 2
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_ATOMIC 4
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_RESET 8
#define NVTX_MEM_PERMISSIONS_BIND_FLAGS_NONE 0
#define NVTX_MEM_PERMISSIONS_BIND_FLAGS_STRICT_READ 1
#define NVTX_MEM_PERMISSIONS_BIND_FLAGS_STRICT_WRITE 2
#define NVTX_MEM_PERMISSIONS_BIND_FLAGS_STRICT_ATOMIC 4
#define NVTX_MEM_PERMISSIONS_BIND_SCOPE_UNKNOWN 0
#define NVTX_MEM_PERMISSIONS_BIND_SCOPE_CPU_THREAD 1
#define NVTX_MEM_PERMISSIONS_BIND_SCOPE_CUDA_STREAM 2

typedef struct nvtxMemHeap_v1* nvtxMemHeapHandle_t;
typedef struct nvtxMemRegion_v1* nvtxMemRegionHandle_t;
typedef struct nvtxMemPermissions_v1* nvtxMemPermissionsHandle_t;

typedef union nvtxMemRegionRef_t {
  const void* pointer;
  nvtxMemRegionHandle_t handle;
} nvtxMemRegionRef_t;

// Each struct goes by two names.
#define WARPSAN_NVTX_STRUCT(name, ...) \
  typedef struct name##_v1 {           \
    __VA_ARGS__                        \
  } name##_v1, name##_t

// clang-format off
WARPSAN_NVTX_STRUCT(nvtxMemVirtualRangeDesc, size_t size; const void* ptr;);
WARPSAN_NVTX_STRUCT(nvtxMemHeapDesc,
  uint16_t extCompatID, structSize; uint32_t reserved0, usage, type;
  size_t typeSpecificDescSize; const void* typeSpecificDesc;
  uint32_t category, messageType; nvtxMessageValue_t message;);
WARPSAN_NVTX_STRUCT(nvtxMemRegionsRegisterBatch,
  uint16_t extCompatID, structSize; uint32_t regionType; nvtxMemHeapHandle_t heap;
  size_t regionCount, regionDescElementSize; const void* regionDescElements;
  nvtxMemRegionHandle_t* regionHandleElementsOut;);
WARPSAN_NVTX_STRUCT(nvtxMemRegionsResizeBatch,
  uint16_t extCompatID, structSize; uint32_t regionType;
  size_t regionDescCount, regionDescElementSize; const void* regionDescElements;);
WARPSAN_NVTX_STRUCT(nvtxMemRegionsUnregisterBatch,
  uint16_t extCompatID, structSize; uint32_t refType;
  size_t refCount, refElementSize; const nvtxMemRegionRef_t* refElements;);
WARPSAN_NVTX_STRUCT(nvtxMemRegionNameDesc,
  uint32_t regionRefType, nameType; nvtxMemRegionRef_t region; nvtxMessageValue_t name; uint32_t category, reserved0;);
WARPSAN_NVTX_STRUCT(nvtxMemRegionsNameBatch,
  uint16_t extCompatID, structSize; uint32_t reserved0;
  size_t regionCount, regionElementSize; const nvtxMemRegionNameDesc_t* regionElements; size_t reserved1;);
WARPSAN_NVTX_STRUCT(nvtxMemPermissionsAssignRegionDesc, uint32_t flags, regionRefType; nvtxMemRegionRef_t region;);
WARPSAN_NVTX_STRUCT(nvtxMemPermissionsAssignBatch,
  uint16_t extCompatID, structSize; uint32_t reserved0; nvtxMemPermissionsHandle_t permissions;
  size_t regionCount, regionElementSize; const nvtxMemPermissionsAssignRegionDesc_t* regionElements; size_t reserved1;);
// clang-format on

#undef WARPSAN_NVTX_STRUCT

#ifdef __cplusplus
extern "C" {
#endif

nvtxMemHeapHandle_t nvtxMemHeapRegister(nvtxDomainHandle_t domain, const nvtxMemHeapDesc_t* heap);
void nvtxMemHeapReset(nvtxDomainHandle_t domain, nvtxMemHeapHandle_t heap);
void nvtxMemHeapUnregister(nvtxDomainHandle_t domain, nvtxMemHeapHandle_t heap);
void nvtxMemRegionsRegister(nvtxDomainHandle_t domain, const nvtxMemRegionsRegisterBatch_t* regions);
void nvtxMemRegionsResize(nvtxDomainHandle_t domain, const nvtxMemRegionsResizeBatch_t* regions);
void nvtxMemRegionsUnregister(nvtxDomainHandle_t domain, const nvtxMemRegionsUnregisterBatch_t* regions);
void nvtxMemRegionsName(nvtxDomainHandle_t domain, const nvtxMemRegionsNameBatch_t* names);

nvtxMemPermissionsHandle_t nvtxMemPermissionsCreate(nvtxDomainHandle_t domain, int32_t flags);
void nvtxMemPermissionsAssign(nvtxDomainHandle_t domain, const nvtxMemPermissionsAssignBatch_t* regions);
void nvtxMemPermissionsBind(nvtxDomainHandle_t domain, nvtxMemPermissionsHandle_t permissions, uint32_t scope,
                            uint32_t flags);
void nvtxMemPermissionsUnbind(nvtxDomainHandle_t domain, uint32_t scope);
void nvtxMemPermissionsReset(nvtxDomainHandle_t domain, nvtxMemPermissionsHandle_t permissions);
void nvtxMemPermissionsDestroy(nvtxDomainHandle_t domain, nvtxMemPermissionsHandle_t permissions);

#ifdef __cplusplus
}
#endif
