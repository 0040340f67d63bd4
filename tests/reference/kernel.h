// A random kernel as a syntax tree, with real loops and guards, which warpsan compiles as it would a user's.
//
// Compiling is what such a kernel costs, so most of its numbers are parameters, and it is launched many times with
// other arguments. It logs nothing, since a log would turn off the very optimisations under test. Instead trace() works
// out on the host what its threads do. So nothing in a kernel depends on a value in memory, but for a wait at a flag.
#pragma once

#include <optional>
#include <span>

#include "tests/reference/program.h"

namespace reference {

// Global memory holds data, and then flags, of which no two launches of a program use the same.
constexpr unsigned kGlobalDataBytes = 32768;
constexpr unsigned kGlobalBytes = kGlobalDataBytes + 256;
constexpr unsigned kSharedBytes = 12288;

using Arguments = std::vector<int>;

// A literal in the kernel's source, or one of its parameters.
struct Number {
  int literal = 0;
  std::optional<unsigned> parameter;

  [[nodiscard]] int value(const Arguments& arguments) const { return parameter ? arguments[*parameter] : literal; }
};

// A sum with a term for the thread t, the block b, and the counters j and k of the outer and inner loops.
struct Affine {
  Number base, per_thread, per_block, per_outer, per_inner;
  // Of t / 2 and of t / 2 * k. With these, two threads make a strided range read-shared, and the next two read one that
  // differs from it only in its length or its stride.
  Number per_pair, per_inner_and_pair;
  Number per_half_warp;  // of t / 16, as in the rows of a tile
};

enum class Integer : std::uint8_t { signed_32, unsigned_32, signed_64 };
enum class Comparison : std::uint8_t { less, less_equal, greater, greater_equal, not_equal };

struct Statement {
  enum class Kind : std::uint8_t {
    access,           // `op` on element `index`, in units of `size`; an asynchronous copy reads element `source`
    inner_loop,       // for (k = first; k `comparison` last; k += step) body
    outer_loop,       // for (j = 0; j < number; ++j) body, which all threads run alike, so that it may hold barriers
    branch,           // if (first_thread <= t && t < end_thread && (block < 0 || b == block)) body
    optional,         // if (number) body
    plain_op,         // `op`, which has no operand that varies: a block barrier, a fence, or a commit or wait of copies
    warp_barrier,     // for the lanes of the mask `number`
    counted_barrier,  // `op` at `barrier`, at which `number` threads arrive
    tag,              // role `number`, position `index`
    set_flag,         // at byte `number`, by `op`
    await_flag,       // at byte `number`
  };

  Kind kind = Kind::access;
  Op op = Op::read;
  Number number;

  bool shared = false;
  unsigned size = 4;
  Scope scope = Scope::system;
  bool non_coherent = false;
  bool is_update = false;  // a plain write that reads its element first
  Affine index, source;
  // If set, the element is index.base + (unsigned char)(wrap_start + the other terms).
  std::optional<Number> wrap_start;
  bool aims_at_table = false;  // it mostly goes to the elements that all threads read, whether or not that is safe

  Integer counter = Integer::signed_32;
  Comparison comparison = Comparison::less;
  Affine first, last;
  Number step;

  Number first_thread, end_thread, block;
  unsigned barrier = 0, pending_groups = 0;

  std::vector<Statement> body;
};

using Statements = std::vector<Statement>;

// A thread runs the kernel's body only if `blockIdx.x * blockDim.x + threadIdx.x + shift` compares so with `bound`.
struct Guard {
  Integer type = Integer::signed_32;
  Comparison comparison = Comparison::less;
  bool returns_early = false;  // rather than enclosing the body
  Number shift, bound;

  [[nodiscard]] bool admits(unsigned column, const Arguments& arguments) const;
};

struct Kernel {
  // Each has traits that turn other fast paths of the detector off.
  enum class Flavour : std::uint8_t { plain, fences, counted_barriers, thrust };

  std::uint64_t seed = 0;
  Flavour flavour = Flavour::plain;
  unsigned parameters = 0;  // each an int; the pointer to global memory comes before them
  std::optional<Guard> guard;
  // If the kernel has shared memory, how many words it fills before its first barrier. Unwritten ones take slow paths.
  std::optional<Number> filled_words;
  bool dynamic_shared = false;
  bool only_reads_global = false;  // so that its reads there can be deferred
  bool gathers = false;            // t comes from memory, so the compiler cannot know how a warp's addresses lie
  bool unit_strides = false;       // some loop's index has a literal stride of one element
  unsigned widest_access = 1;
  Statements body;
};

Kernel generate_kernel(std::uint64_t seed);

// The definition of `kernel_SEED`, for a file that includes compiled.cuh.
std::string source_of(const Kernel& kernel);
// The same with each parameter's value in its place.
std::string source_with_arguments(const Kernel& kernel, const Arguments& arguments);

// Fills in the trace of a launch. False if its arguments are unfit: an index is out of range, or a wait never ends.
bool trace(Step& launch);

// A program that launches some of these kernels.
Program generate_launches(std::uint64_t seed, std::span<const Kernel> kernels);

}  // namespace reference
