// The ways in which a program finds the driver API's functions: under their other names, by cuGetProcAddress and the
// runtime API's forms of it, and by opening the driver's library.
#include <dlfcn.h>

#include <string>
#include <string_view>

#include "emu/api/driver/forward.h"

namespace warpsan::api {
namespace {

template <auto kFunction>
struct Renamed;

template <class... Parameters, CUresult (*kFunction)(Parameters...)>
struct Renamed<kFunction> {
  static CUresult call(Parameters... arguments) { return kFunction(arguments...); }
};

enum class EntryKind : std::uint8_t { PLAIN, STREAM, ABSENT };

// One signature of a function.
struct EntryPoint {
  const char* name;
  const char* symbol;
  int since;
  EntryKind kind;
};

constexpr EntryPoint kEntryPoints[] = {
#define WARPSAN_CALL(kind, name, since, ...) {#name, #name, since, EntryKind::kind},
#define WARPSAN_REVISION(kind, name, suffix, since, ...) {#name, #name #suffix, since, EntryKind::kind},
// A name with a suffix shows that there were earlier signatures, which have no symbol unless the table lists them.
#define WARPSAN_ALIAS(kind, name, suffix) {#name, nullptr, 0, EntryKind::ABSENT},
#include <warpsan/driver/calls.def>
};

// Libraries look up many functions that they never call, so asking for one of these does not end the run.
void stop_at_old_signature() {
  host_thread().site = emu::current_call_site();
  unsupported("this driver function with the signature of an older CUDA");
}

using OpenLibrary = void* (*)(const char*, int);

// The C library's dlopen, which may have been loaded before the runtime or after it.
OpenLibrary system_dlopen() {
  void* next = dlsym(RTLD_NEXT, "dlopen");
  return reinterpret_cast<OpenLibrary>(next != nullptr ? next : dlsym(RTLD_DEFAULT, "dlopen"));
}

const char* path_of_runtime() {
  Dl_info library{};
  dladdr(&kEntryPoints, &library);
  return library.dli_fname;
}

void* address_of_entry(const EntryPoint& entry, bool per_thread) {
  if (entry.symbol == nullptr) return reinterpret_cast<void*>(&stop_at_old_signature);
  static void* const runtime = system_dlopen()(path_of_runtime(), RTLD_LAZY | RTLD_NOLOAD);
  const bool twin = per_thread && entry.kind == EntryKind::STREAM;
  return dlsym(runtime, (std::string(entry.symbol) + (twin ? "_ptsz" : "")).c_str());
}

// Finds the newest signature that CUDA `version` had. The flags and the result have the same values in both APIs.
CUdriverProcAddressQueryResult find_entry_point(const char* name, void** function, int version, std::uint64_t flags) {
  const std::string_view wanted = &required(name);
  required(function) = nullptr;
  require(version <= CUDA_VERSION, "the version is later than the driver's");
  require(flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, "the flags are not those of a look-up");
  bool known = false;
  const EntryPoint* newest = nullptr;
  for (const EntryPoint& entry : kEntryPoints) {
    if (entry.name != wanted) continue;
    known = true;
    if (entry.since <= version && (newest == nullptr || entry.since > newest->since)) newest = &entry;
  }
  if (newest == nullptr)
    return known ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  const bool per_thread = flags == CU_GET_PROC_ADDRESS_DEFAULT ? host_thread().per_thread_default
                                                               : flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  *function = address_of_entry(*newest, per_thread);
  return CU_GET_PROC_ADDRESS_SUCCESS;
}

}  // namespace

extern "C" {

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* found) {
  return driver_call(__func__, Needs::nothing,
                     [&] { set_if_wanted(found, find_entry_point(name, function, version, flags)); });
}

CUresult cuGetProcAddress_v1(const char* name, void** function, int version, cuuint64_t flags) {
  const CUresult result = cuGetProcAddress(name, function, version, flags, nullptr);
  return result == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : result;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult* found) {
  const auto look_up = [&] {
    const auto result = find_entry_point(name, function, static_cast<int>(version), flags);
    set_if_wanted(found, static_cast<cudaDriverEntryPointQueryResult>(result));
  };
  return call(__func__, look_up, AfterDeviceFailure::works);
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* found) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDA_VERSION, flags, found);
}

WARPSAN_TWIN(cudaGetDriverEntryPoint);
WARPSAN_TWIN(cudaGetDriverEntryPointByVersion);

// A program that opens the driver's library, as CCCL does, gets the runtime. The loader searches the paths of whoever
// called it, which it tells by the return address, so this must leave no frame.
void* open_library(const char* file, int mode) __asm__("dlopen");
void* open_library(const char* file, int mode) {
  const std::string_view name = file != nullptr ? file : "";
  if (name == "libcuda.so.1" || name == "libcuda.so") file = path_of_runtime();
  [[clang::musttail]] return system_dlopen()(file, mode);
}

// The twins for per-thread default streams, and the second names.
#define WARPSAN_TWIN_IF_PLAIN(name)
#define WARPSAN_TWIN_IF_STREAM(name) WARPSAN_TWIN(name);
#define WARPSAN_TWIN_IF_ABSENT(name)
#define WARPSAN_RENAME_PLAIN(name, second) WARPSAN_DEFINE_AS(second, name, Renamed<name>::call);
#define WARPSAN_RENAME_STREAM(name, second) WARPSAN_RENAME_PLAIN(name, second)
#define WARPSAN_RENAME_ABSENT(name, second)
#define WARPSAN_CALL(kind, name, ...) WARPSAN_TWIN_IF_##kind(name)
#define WARPSAN_REVISION(kind, name, suffix, ...) WARPSAN_TWIN_IF_##kind(name##suffix)
#define WARPSAN_ALIAS(kind, name, suffix) WARPSAN_RENAME_##kind(name, name##suffix)
#include <warpsan/driver/calls.def>
}

}  // namespace warpsan::api
