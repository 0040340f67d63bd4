// The records that the compiler emits for a translation unit, and that the runtime reads.
#pragma once

#include <warpsan/operations.h>

#include <cstdint>

namespace warpsan::emu {

struct Object;

// A source position, and the chain of calls that were inlined to reach it.
struct Frame {
  const char* function;
  const char* file;
  const Frame* caller;
  std::uint32_t line;
  std::uint32_t column;
  bool library;  // in a system header, Thrust or our own headers
};

enum class SiteKind : std::uint8_t {
  other,  // a call, barrier, warp primitive or loop
  read,
  write,
  volatile_read,
  volatile_write,
  atomic_read,
  atomic_write,  // a store or a read-modify-write
  async_write,
};

// What sets an access apart from others of its kind.
enum class SiteForm : std::uint8_t {
  ordinary,
  non_coherent,        // a read by __ldg, ld.global.nc or a texture fetch
  restrict_parameter,  // a non-coherent read too: through a __restrict__ parameter that the kernel only reads through
  reduction,           // PTX's red, an atomic update that is no read and so acquires nothing
  captured_this,       // to a member, through a `this` that a lambda captured
  async_source,        // the read of an asynchronous copy
  async_destination,   // the write of an asynchronous copy, as of the wait that covers it
  mbarrier,            // a step of one
  // No thread makes these. The first two go through the async proxy.
  bulk_copy,
  matrix_product,
  async_store,     // st.async and red.async
  barrier_signal,  // of any of those to its mbarrier
};

constexpr bool is_asynchronous(SiteForm form) { return form >= SiteForm::bulk_copy; }

constexpr bool is_non_coherent(SiteForm form) {
  return form == SiteForm::non_coherent || form == SiteForm::restrict_parameter;
}

// One instrumented instruction.
struct Site {
  enum Flag : std::uint8_t {
    kCopy = 1,             // moves bytes without looking at them
    kPolls = 2,            // the value read decides whether a loop repeats
    kReadsToo = 4,         // an atomic update whose outcome depends on the old value
    kResultDropped = 8,    // a call or atomic whose result the program ignores
    kHasHostStack = 16,    // it is part of a SiteWithStack (emu/core/memory/host_stacks.h)
    kStoresComputed = 64,  // the origin that its check is given lacks kComputed, which takes time to add
    kUnsignedIndex = 128,  // the address adds a 32-bit unsigned number to a pointer
  };
  // A kernel numbers its own sites from 1. All other sites are numbered at run time, from kFirstSharedId.
  static constexpr std::uint32_t kFirstSharedId = 1U << 16;
  static constexpr std::uint32_t kIdLimit = 1U << 17;

  const Frame* frame;
  std::uint32_t id;
  std::uint32_t size;  // of the access; 0 if it is only known at run time
  SiteKind kind;
  Scope scope;
  std::uint8_t flags;
  std::uint8_t alignment;
  SiteForm form;
  // These two only serve hints.
  const Frame* written_back;      // for a read, where the thread goes on to write the same address, or null
  const Frame* divergent_branch;  // the outermost one that not all threads of a block take on their way here, or null
};

// The site of a local that may be read before it is set.
struct LocalDeclaration {
  Site site;
  const char* name;  // empty for a function's result, and for what alloca gives
};

struct Variable {
  static constexpr int kMaxRank = 4;

  const char* name;
  const Frame* declared;
  void* address;            // null for shared and local variables
  const char* symbol;       // set for a variable that deferred kernels use, in their module and in the one that has it
  const void* host_symbol;  // what host code passes to name the variable; null if it cannot
  Object* object;           // set at registration
  std::uint64_t size;       // 0 for `extern __shared__`
  std::uint64_t element_size;
  std::uint32_t extents[kMaxRank];  // outermost first; unused ones are 0
  std::uint32_t alignment;
  std::uint32_t shared_index;  // set at registration: its place in Block::shared_objects
  Space space;
  bool array;
  bool outside_kernels;  // a shared variable that a function other than a kernel uses
  bool literal;          // made by the compiler: a string, a table of constants or a vtable
};

struct WarpHeader;

// The form of a kernel that runs a warp at a time; see warp.h.
struct WarpCode {
  // Runs the lanes of the mask, from the start of the kernel to its end. Null if the kernel has no such form.
  void (*entry)(const void* parameters, WarpHeader* warp, std::uint32_t lanes);
  std::uint64_t stack_bytes;        // the most that `entry` can need for its own frame
  std::uint64_t interleaved_bytes;  // of each lane's interleaved locals
  std::uint64_t local_bytes;        // of its other locals, which lie in a frame of its own
  std::uint64_t frame_bytes;
  bool needs_avx512;  // and the rest of x86-64-v4
};

// The global memory that a kernel can write, as far as the compiler can tell.
struct WriteSet {
  const std::uint32_t* parameter_offsets;  // of the pointers in the parameter buffer that it may write through
  std::uint32_t parameter_count;
  bool has_variables;
  bool has_everything;  // it writes through a pointer of some other origin
};

// What the compiler makes of a kernel's body.
struct KernelCode {
  enum Trait : std::uint32_t {
    kBlockBarriers = 1,
    kWarpBarriers = 2,
    kReleases = 4,       // has a fence, a releasing atomic or a counted barrier
    kUnknownCalls = 8,   // calls into another translation unit, or through a pointer
    kAsynchronous = 16,  // has a bulk copy, a matrix product or an asynchronous store
  };

  // The *thread form*, which runs one lane at a time. A deferred kernel may get only its warp form.
  void (*entry)(const void* parameters);
  WarpCode warps;
  WriteSet writes;
  // True only if no thread of the block would do anything. May be null. `geometry` is as in Block.
  bool (*is_idle)(const void* parameters, const std::uint32_t* geometry);
  Variable* const* shared_variables;
  Site* const* sites;  // by id, less one
  std::uint64_t static_shared_bytes;
  std::uint64_t local_bytes;
  std::uint64_t frame_bytes;  // of each lane, locals first, if `entry` loops over the lanes; 0 if it runs one
  std::uint32_t shared_variable_count;
  std::uint32_t site_count;
  std::uint32_t traits;
  bool waits_first;  // no thread touches global memory before it has called cudaGridDependencySynchronize()

  // False if the kernel is still deferred, or the device side lacks it.
  [[nodiscard]] bool exists() const { return entry != nullptr || warps.entry != nullptr; }
};

struct Module;

struct Kernel {
  const char* name;  // demangled, without parameters
  const char* symbol;
  const Frame* declared;
  const Frame* functor;  // the user's functor or lambda that a library's kernel runs, or null. A lambda has no name
  const void* host_stub;
  const std::uint32_t* parameter_offsets;  // into the parameter buffer
  const std::uint32_t* parameter_sizes;
  std::uint32_t parameter_count;
  std::uint32_t parameter_bytes;
  std::uint32_t max_threads;   // from __launch_bounds__; 0 if there is none
  std::uint32_t architecture;  // 90 for sm_90
  // From __cluster_dims__. The extents are 0 if it has no arguments, or is not there.
  std::uint32_t cluster_width, cluster_height, cluster_depth;
  bool needs_cluster;
  // A *deferred* kernel is compiled when it is first needed, together with the others of its batch. Until then its
  // `code` is empty. Batches are numbered from 1 within a module, and 0 means that the kernel is not deferred.
  std::uint32_t batch;
  const Module* module;  // set at registration
  KernelCode code;
};

struct Module {
  std::uint32_t kernel_count;
  std::uint32_t variable_count;
  std::uint32_t site_count;
  bool needs_avx2;  // and the rest of x86-64-v3
  Kernel* const* kernels;
  Variable* const* variables;
  Site* const* sites;  // of the device functions that were not inlined into a kernel
  // The source of the deferred kernels, if there are any: LLVM's bitcode, and a digest of it in hexadecimal.
  const char* bitcode;
  std::uint64_t bitcode_bytes;
  const char* bitcode_digest;
};

// The shared library that a batch is compiled into has one symbol, its Module.
inline constexpr const char* kBatchSymbol = "__warpsan_batch";

}  // namespace warpsan::emu
