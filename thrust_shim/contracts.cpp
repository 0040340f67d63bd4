// The contract of every Thrust algorithm, as its documentation gives it. algorithms.cpp turns these declarations into
// the detector's rules, and the table in docs/thrust.md is tested against them.
#include "thrust_shim/declaration.h"

namespace warpsan::thrust_shim {
namespace {

using enum Role;

constexpr Part kInput = reads(input, "input");
constexpr Part kFirstInput = reads(input, "first input");
constexpr Part kSecondInput = reads(second_input, "second input");
constexpr Part kElements = updates(input, "input");
constexpr Part kKeys = reads(input, "keys");
constexpr Part kValues = reads(values, "values");
constexpr Part kFirstKeys = reads(input, "first keys");
constexpr Part kSecondKeys = reads(second_input, "second keys");
constexpr Part kFirstValues = reads(values, "first values");
constexpr Part kSecondValues = reads(second_values, "second values");
constexpr Part kStencil = reads(stencil, "stencil");
constexpr Part kMap = reads(map, "map");
constexpr Part kOutput = writes(output, "output");
constexpr Part kOutputKeys = writes(output, "output keys");
constexpr Part kOutputValues = writes(second_output, "output values");
constexpr Part kOutputTrue = writes(output, "true output");
constexpr Part kOutputFalse = writes(second_output, "false output");
constexpr Part kFunction = calls(function, "function");
constexpr Part kPredicate = calls(predicate, "predicate");
constexpr Part kComparator = calls(comparator, "comparator");
constexpr Part kKeyPredicate = calls(comparator, "equality predicate");
constexpr Part kOperator = calls(combiner, "operator");

constexpr std::string_view kSeparateOutput = "write the result to a separate vector, and swap the two afterwards.";
constexpr std::string_view kInPlaceOrSeparate =
    "make the output start exactly where the input does, or write the result to a separate vector.";
constexpr std::string_view kCopyStencil = "copy the stencil first, or use the overload without one.";
constexpr std::string_view kArgsort =
    "sort the indices with a comparator that looks up their keys, or copy the keys to a vector of their own first.";

std::vector<Declaration> declare() {
  return {
      // Element by element.
      {{"for_each", "for_each_n", "async::for_each"}, {kElements, kFunction}},
      {{"transform", "async::transform"},
       {kInput, kSecondInput, kOutput, kFunction},
       {exact({input, second_input}, {output})},
       kInPlaceOrSeparate},
      {{"transform_if"},
       {kInput, kSecondInput, kStencil, kOutput, kFunction, kPredicate},
       {exact({input, second_input, stencil}, {output})},
       kInPlaceOrSeparate},
      {{"fill", "fill_n", "uninitialized_fill", "uninitialized_fill_n", "sequence"}, {kOutput}},
      {{"generate", "generate_n", "tabulate"}, {kOutput, kFunction}},
      {{"replace", "replace_if"}, {kElements, kStencil, kPredicate}},
      {{"replace_copy", "replace_copy_if"},
       {kInput, kStencil, kOutput, kPredicate},
       {exact({input, stencil}, {output})},
       kInPlaceOrSeparate},
      {{"adjacent_difference"}, {kInput, kOutput, kFunction}, {exact({input}, {output})}, kInPlaceOrSeparate},

      // Copying and permuting.
      {{"copy", "copy_n", "uninitialized_copy", "uninitialized_copy_n", "async::copy", "device_reference"},
       {kInput, kOutput},
       {exact({input}, {output})},
       "copy through a separate vector; unlike std::copy, Thrust copies in no set order."},
      {{"swap_ranges"},
       {updates(input, "first"), updates(second_input, "second")},
       {exact({input}, {second_input})},
       "swap ranges that share no element."},
      {{"reverse", "shuffle"}, {kElements}},
      {{"reverse_copy"}, {kInput, kOutput}, {apart({input}, {output})}, "use thrust::reverse, which works in place."},
      {{"shuffle_copy"}, {kInput, kOutput}},
      {{"gather", "gather_if"},
       {kMap, kStencil, kInput, kOutput, kPredicate},
       {apart({map, stencil, input}, {output})},
       kSeparateOutput},
      {{"scatter", "scatter_if"},
       {kInput, kMap, kStencil, kOutput, kPredicate},
       {apart({input, map, stencil}, {output}),
        distinct(
            output, "no index occurs twice in the map, even for equal values",
            "remove the repeats with thrust::unique_by_key, or combine them with thrust::reduce_by_key or atomics.")},
       kSeparateOutput},

      // Compacting and partitioning.
      {{"copy_if", "remove_copy", "remove_copy_if"},
       {kInput, kStencil, kOutput, kPredicate},
       {apart({input, stencil}, {output})},
       "use thrust::remove_if, which compacts in place, or write the result to a separate vector."},
      {{"remove", "remove_if"}, {kElements, kStencil, kPredicate}, {apart({stencil}, {input})}, kCopyStencil},
      {{"unique"}, {kElements, kKeyPredicate}},
      {{"unique_copy"},
       {kInput, kOutput, kKeyPredicate},
       {apart({input}, {output})},
       "use thrust::unique, which works in place."},
      {{"unique_by_key"},
       {updates(input, "keys"), updates(values, "values"), kKeyPredicate},
       {apart({input}, {values})},
       "leave the keys out of the values, or copy them to a vector of their own first."},
      {{"unique_by_key_copy"},
       {kKeys, kValues, kOutputKeys, kOutputValues, kKeyPredicate},
       {apart({input, values}, {output, second_output})},
       "use thrust::unique_by_key, which works in place."},
      {{"partition"}, {kElements, kStencil, kPredicate}, {apart({stencil}, {input})}, kCopyStencil, kUnstable},
      {{"stable_partition"}, {kElements, kStencil, kPredicate}, {apart({stencil}, {input})}, kCopyStencil},
      {{"partition_copy"},
       {kInput, kStencil, kOutputTrue, kOutputFalse, kPredicate},
       {apart({input, stencil}, {output, second_output})},
       "use thrust::partition, which works in place, or write both sides to separate vectors.",
       kUnstable},
      {{"stable_partition_copy"},
       {kInput, kStencil, kOutputTrue, kOutputFalse, kPredicate},
       {apart({input, stencil}, {output, second_output})},
       "use thrust::stable_partition, which works in place, or write both sides to separate vectors."},

      // Looking.
      {{"count", "count_if", "find", "find_if", "find_if_not", "all_of", "any_of", "none_of", "is_partitioned"},
       {kInput, kPredicate}},
      {{"partition_point"}, {kInput, kPredicate}, {}, {}, kPartitioned},
      {{"unique_count"}, {kInput, kKeyPredicate}},
      {{"equal", "mismatch"}, {kFirstInput, kSecondInput, calls(function, "predicate")}},
      {{"min_element", "max_element", "minmax_element"}, {kInput, kComparator}},

      // Reducing and scanning.
      {{"reduce", "transform_reduce", "async::reduce"},
       {kInput, kFunction, kOperator},
       {},
       {},
       kAssociative | kCommutative},
      {{"reduce_into", "async::reduce_into"}, {kInput, kOutput, kOperator}, {}, {}, kAssociative | kCommutative},
      {{"inner_product"},
       {kFirstInput, kSecondInput, calls(function, "product"), calls(combiner, "sum")},
       {},
       {},
       kAssociative | kCommutative | kImplied},
      {{"reduce_by_key"},
       {kKeys, kValues, kOutputKeys, kOutputValues, kKeyPredicate, kOperator},
       {apart({input, values}, {output, second_output})},
       "write the keys and the sums to separate vectors, and swap them in afterwards.",
       kAssociative | kImplied},
      {{"inclusive_scan", "exclusive_scan", "transform_inclusive_scan", "transform_exclusive_scan",
        "async::inclusive_scan", "async::exclusive_scan"},
       {kInput, kOutput, kFunction, kOperator},
       {exact({input}, {output})},
       kInPlaceOrSeparate,
       kAssociative},
      {{"inclusive_scan_by_key", "exclusive_scan_by_key"},
       {kKeys, kValues, kOutput, kKeyPredicate, kOperator},
       {exact({input, values}, {output})},
       kInPlaceOrSeparate,
       kAssociative},

      // Sorting, and working on sorted ranges.
      {{"sort"}, {updates(input, "keys"), kComparator}, {}, {}, kStrictWeakOrder | kUnstable},
      {{"stable_sort", "async::stable_sort"}, {updates(input, "keys"), kComparator}, {}, {}, kStrictWeakOrder},
      {{"sort_by_key"},
       {updates(input, "keys"), updates(values, "values"), kComparator},
       {apart({input}, {values})},
       kArgsort,
       kStrictWeakOrder | kUnstable},
      {{"stable_sort_by_key"},
       {updates(input, "keys"), updates(values, "values"), kComparator},
       {apart({input}, {values})},
       kArgsort,
       kStrictWeakOrder},
      {{"is_sorted", "is_sorted_until"}, {kInput, kComparator}, {}, {}, kStrictWeakOrder},
      {{"lower_bound", "upper_bound", "binary_search", "equal_range"},
       {reads(input, "searched"), kValues, kOutput, kComparator},
       {apart({input}, {output})},
       kSeparateOutput,
       kStrictWeakOrder | kSorted},
      {{"merge", "set_union", "set_intersection", "set_difference", "set_symmetric_difference"},
       {kFirstInput, kSecondInput, kOutput, kComparator},
       {apart({input, second_input}, {output})},
       kSeparateOutput,
       kStrictWeakOrder | kSorted},
      {{"merge_by_key", "set_union_by_key", "set_intersection_by_key", "set_difference_by_key",
        "set_symmetric_difference_by_key"},
       {kFirstKeys, kSecondKeys, kFirstValues, kSecondValues, kOutputKeys, kOutputValues, kComparator},
       {apart({input, second_input, values, second_values}, {output, second_output})},
       "write the keys and the values to separate vectors, and swap them in afterwards.",
       kStrictWeakOrder | kSorted},
  };
}

}  // namespace

const std::vector<Declaration>& declarations() {
  // Never destroyed, because a global vector's destructor may call an algorithm.
  static const auto& all = *new std::vector<Declaration>(declare());
  return all;
}

}  // namespace warpsan::thrust_shim
