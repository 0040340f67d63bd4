// The half of the back end that depends on no user type. It is compiled once, into warpsan's runtime, and works on the
// host in a call's scratch memory.
#pragma once

#include <warpsan/contract.h>

#include <cstddef>
#include <cstdint>

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): programs may be C++14
namespace warpsan {
namespace thrust_shim {

using Index = std::size_t;

// A callable that is borrowed for the length of one function call. Far cheaper to compile than std::function.
template <class... Arguments>
class Callback {
 public:
  template <class Callable>
  explicit Callback(Callable* callable)
      : callable_(callable),
        invoke_([](void* erased, Arguments... arguments) { (*static_cast<Callable*>(erased))(arguments...); }) {}
  void operator()(Arguments... arguments) const { invoke_(callable_, arguments...); }

 private:
  void* callable_;
  void (*invoke_)(void*, Arguments...);
};

// Contracts.

// The parts that a call can have. Each contract names those that its algorithm uses.
enum class Role : std::uint8_t {
  input,  // also the keys, and the one range of an algorithm that works in place
  second_input,
  values,
  second_values,
  stencil,
  map,
  output,
  second_output,
  function,    // called for one position
  predicate,   // called for one position
  comparator,  // called for any two elements
  combiner,    // called for any two operands
  // Only CUB's calls have these.
  third_output,
  total,    // where the call leaves how many items it has written
  storage,  // d_temp_storage
  begin_offsets = map,
  end_offsets = stencil,
};
constexpr unsigned kRoleCount = static_cast<unsigned>(Role::storage) + 1;

// What a contract says besides overlap, as bits.
enum Term : std::uint8_t {
  kStrictWeakOrder = 1U << 0U,
  kSorted = 1U << 1U,
  kPartitioned = 1U << 2U,
  kAssociative = 1U << 3U,
  kCommutative = 1U << 4U,
  kUnstable = 1U << 5U,  // the order of equivalent elements is unspecified
  kImplied = 1U << 6U,   // the documents only imply the algebra, so breaking it is a warning
};

struct Algorithm {
  Contract contract;
  unsigned terms;
  unsigned written_roles;  // a bit for each
};

// `name` has no namespace: "sort_by_key". Throws std::logic_error if no contract declares it.
const Algorithm& algorithm_named(const char* name);

// Where some overloads of a CUB algorithm have a contract of their own, this tells them apart.
enum class Form : std::uint8_t { plain, in_place, double_buffer, three_way };
// `name` is like "DeviceScan::InclusiveSum".
const Algorithm& cub_algorithm_named(const char* name, Form form);

// Lets reports on the call that is open, or about to be, speak of a range's indices, if `iterator_type` is the name of
// a type that has any.
void note_iterator(Role role, const char* iterator_type);

// Runs `steps`, which launch nothing and say whether the call has any items. Then holds the first elements of the
// ranges that they have noted to the contract. That is all that can be known of a call whose data is not there yet.
void check_starts(const Algorithm& algorithm, Callback<bool&> steps);
void note_start(Role role, const volatile void* element, std::size_t element_bytes);

// The user's line that has led here. Reports name a vector by the variable at the place of its construction.
struct SourcePlace {
  const void* site;
};
SourcePlace place_of_call();
void name_vector(const void* storage, std::size_t capacity_bytes, SourcePlace constructed_at);

// One end of a range.
struct RangeEnd {
  const volatile void* element;  // null unless the iterator leads to a vector or an array
  bool is_of_vector;             // as opposed to a pointer
};
// Returns `distance`, or reports that `last` cannot be reached from `first` and returns 0.
Index checked_distance(const Algorithm& algorithm, RangeEnd first, RangeEnd last, long long distance);

// Ends the run as unsupported. A graph cannot hold the steps that the host takes in a call's scratch memory.
[[noreturn]] void refuse_capture(const Algorithm& algorithm);

// What Thrust leaves unspecified. With seed 0 each of these makes the plainest choice.

// Visits position k ^ mask in place of k, where both are below `count`.
Index visiting_mask(Index count);

// Tile t covers the positions from t * size - skew up to the next tile's first.
struct Tiling {
  Index size, skew;
};
Tiling choose_tiling(Index plain_size);

void shuffle_by_seed(Index* order, Index count);
bool coin_by_seed();

// Orders: lists of positions, which say where each element of a result comes from.

void fill_identity(Index* order, Index count);
Index count_set(const bool* flags, Index count);
// Returns `count` if no flag has the value.
Index find_flag(const bool* flags, Index count, bool value);
// Lists the positions whose flag is `value`, and returns how many they are.
Index list_flagged(const bool* flags, Index count, bool value, Index* order);
// Lists the last position of each run, given the first of each. The runs cover `count` positions.
void list_run_ends(const Index* starts, Index runs, Index count, Index* order);
// Fills the order's entries past `kept` from those before.
void repeat_into_tail(Index* order, Index kept, Index count);

enum class SetOperation : std::uint8_t { unite, intersect, subtract, symmetric_subtract };
// `order` merges two ranges, of which the first has the positions below `split`, and `heads` marks where each run of
// equivalent keys starts. Leaves in `order` what the operation copies, and returns how many that is.
Index select_from_runs(SetOperation operation, const bool* heads, Index count, Index split, Index* order);

// The user's values, as the runtime sees them.

struct Scalar {
  enum class Kind : std::uint8_t { none, signed_integer, unsigned_integer, real, half, bfloat16 };
  Kind kind;
  std::uint8_t bytes;
};

// Collects the scalars inside one value, so that it can be printed, and compared without its padding.
class Fields;
void add_field(Fields& fields, const volatile void* address, Scalar type);
void add_bit_field(Fields& fields, long long value);

struct Values {
  const void* data;
  std::size_t stride;
  void (*list_fields)(Fields& fields, const void* value);
};

// Orderings.

// Keys that are compared as the language compares numbers. A kind of `none` stands for any other ordering.
struct NumberOrder {
  Scalar type;
  bool descending;
};

// Sorts `order` stably by the keys that it points to.
void sort_numbers(const void* keys, NumberOrder how, Index* order, Index count);

// The values that a sort rearranges with its keys.
struct Payload {
  void* data;  // null for none
  std::size_t stride;
  bool is_plain;  // a value may be moved as bytes
};
// Sorts the keys and their payload themselves, which is faster. Returns false, having changed nothing, if the sort
// needs an order: to name a NaN's position, to let the seed choose among ties, or for a payload that it cannot move.
bool sort_without_order(const Algorithm& algorithm, void* keys, NumberOrder how, Payload payload, Index count);

// Asks how key order[k] compares with each of its partners: itself, the next in the order (itself for the last), and
// the pivots. For partner p, bit 2p of answers[k] is comp(key, partner) and bit 2p + 1 is comp(partner, key).
struct Comparisons {
  static constexpr unsigned kFirstPivot = 2;
  static constexpr std::uint64_t kAnswered = std::uint64_t{1} << 63U;  // stays clear if the comparator failed

  const Index* order;  // null for 0, 1, 2...
  Index count;
  const Index* pivots;
  unsigned pivot_count;
  std::uint64_t* answers;
};

struct Keys {
  Values values;
  Index count;
  Index split;  // keys from here on come from the second input
  NumberOrder numbers;
  const Index* sorted;  // the order that a sort found, or null
};

// These report a broken precondition, if the algorithm's contract has it. `compare` is not used for numbers.
void check_ordering(const Algorithm& algorithm, const Keys& keys, Callback<const Comparisons&> compare);
void check_partitioned(const Algorithm& algorithm, const bool* flags, Index count);
// Bit j of before[i] says that element i belongs before the value sought at position sought[j].
constexpr std::uint32_t kPlaced = std::uint32_t{1} << 31U;  // stays clear if the comparator failed
void check_searchable(const Algorithm& algorithm, Values elements, const std::uint32_t* before, Index count,
                      Values values, const Index* sought, Index sought_count);

// Algebra.

constexpr Index kSampleSize = 16;
// Lists all positions of a short range, or a spread of kSampleSize, and returns how many.
Index sample_positions(Index count, Index* positions);

// Asks for the results of combining three operands, or two if `c` is kNoOperand.
struct Trial {
  static constexpr Index kNoOperand = ~Index{0};
  enum Result : std::uint8_t { ab, ba, bc, ab_c, a_bc, result_count };

  Index a, b, c;
  bool swap;      // `ba` is wanted
  bool answered;  // stays false if the operator failed
};

struct Trials {
  Trial* trials;
  Index count;
  void* results;  // Trial::result_count values for each trial
};

// The operands of a reduction: the initial value, `partial_count` partial results, then the sampled elements. Partial
// results whose index is a power of two cover separate parts of the range.
struct ReductionOperands {
  Values values;
  Index partial_count;
  const Index* sampled;
  Index sample_count;
};
void check_reduction(const Algorithm& algorithm, const ReductionOperands& operands, Callback<const Trials&> combine);

struct ScanOperands {
  Values values;
  Index count;
  const bool* heads;  // null for one segment
  bool seeded;        // each segment starts with the initial value, which moves its elements up by one
};
void check_scan(const Algorithm& algorithm, const ScanOperands& operands, Callback<const Trials&> combine);

}  // namespace thrust_shim
}  // namespace warpsan
