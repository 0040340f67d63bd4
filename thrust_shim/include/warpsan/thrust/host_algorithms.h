// Thrust's algorithms on the host system: what each parameter of each overload is in the algorithm's contract.
//
// Thrust's front end finds these by argument-dependent lookup, and prefers them to its own since they take the system's
// exact type. Only warpsan's compiler can watch code, so a file that another one compiles has none of this.
#pragma once

#if defined(__WARPSAN__) && defined(__clang__) && __cplusplus >= 201703L && !defined(__CUDA_ARCH__)

#include <warpsan/thrust/host_call.h>

THRUST_NAMESPACE_BEGIN
namespace system::cpp::detail {
struct par_t;  // of thrust::host
}

namespace checked::host {

template <class System>
constexpr bool is_plain_host = is_one_of<System, thrust::system::cpp::tag, thrust::system::cpp::detail::par_t>;

constexpr Parameter over(Role role, Extent extent = Extent::first_length) {
  return {Parameter::Kind::range, role, extent};
}
constexpr Parameter calls(Role role, Extent extent = Extent::first_length) {
  return {Parameter::Kind::functor, role, extent};
}
// For a functor whose calls are not for one position after another.
constexpr Parameter unwatched(Role role) { return {Parameter::Kind::unwatched_functor, role, {}}; }

constexpr Parameter kEnd{Parameter::Kind::end, {}, {}};
constexpr Parameter kSize{Parameter::Kind::size, {}, {}};
constexpr Parameter kValue{Parameter::Kind::other, {}, {}};
constexpr Parameter kInitial{Parameter::Kind::initial, Role::combiner, {}};
constexpr Parameter kInput = over(Role::input);
constexpr Parameter kClaimed = over(Role::input, Extent::claimed);
constexpr Parameter kSearched = over(Role::input, Extent::searched);
constexpr Parameter kSelected = over(Role::input, Extent::selected);
constexpr Parameter kPartner = over(Role::second_input);
constexpr Parameter kSecond = over(Role::second_input, Extent::second_length);
constexpr Parameter kValues = over(Role::values);
constexpr Parameter kSecondValues = over(Role::second_values, Extent::second_length);
constexpr Parameter kStencil = over(Role::stencil);
constexpr Parameter kMap = over(Role::map);
constexpr Parameter kOutput = over(Role::output);
constexpr Parameter kSelectedOutput = over(Role::output, Extent::selected);
constexpr Parameter kResult = over(Role::output, Extent::result);
constexpr Parameter kFirstResult = over(Role::output, Extent::first_result);
constexpr Parameter kSecondResult = over(Role::second_output, Extent::second_result);
constexpr Parameter kFalseResult{Parameter::Kind::range, Role::second_output, Extent::second_result, true};
constexpr Parameter kShuffled{Parameter::Kind::range, Role::output, Extent::first_length, true};
constexpr Parameter kFunction = calls(Role::function);
constexpr Parameter kPredicate = calls(Role::predicate);
constexpr Parameter kComparator = calls(Role::comparator);
constexpr Parameter kOperator = calls(Role::combiner);

}  // namespace checked::host

// The rest of the arguments are the signatures of the overloads.
#define WARPSAN_HOST_ALGORITHM(name, probe, ...)                                                                \
  namespace checked::host {                                                                                     \
  struct name##_description {                                                                                   \
    static constexpr const char* kName = #name;                                                                 \
    static constexpr Probe kProbe = Probe::probe;                                                               \
    static constexpr Signature signature(std::size_t given) { return signature_for(given, {__VA_ARGS__}); }     \
    /* Of all that have this name, only the front end takes a policy that is const. */                          \
    template <class... Arguments>                                                                               \
    static auto next(const Unchecked& policy, Arguments&&... arguments) {                                       \
      return name(policy, arguments...);                                                                        \
    }                                                                                                           \
  };                                                                                                            \
  }                                                                                                             \
  namespace system::cpp::detail {                                                                               \
  template <class System, class... Arguments,                                                                   \
            std::enable_if_t<checked::host::is_plain_host<System> &&                                            \
                                 checked::host::name##_description::signature(sizeof...(Arguments)).count != 0, \
                             int> = 0>                                                                          \
  auto name(System& /*system*/, Arguments&&... arguments) {                                                     \
    return checked::host::run<checked::host::name##_description>(arguments...);                                 \
  }                                                                                                             \
  }

// clang-format off
WARPSAN_HOST_ALGORITHM(for_each, none, {3, {kClaimed, kEnd, kFunction}})
WARPSAN_HOST_ALGORITHM(for_each_n, none, {3, {kClaimed, kSize, kFunction}})
WARPSAN_HOST_ALGORITHM(transform, none, {4, {kInput, kEnd, kOutput, kFunction}},
                       {5, {kInput, kEnd, kPartner, kOutput, kFunction}})
WARPSAN_HOST_ALGORITHM(transform_if, none,
                       {5, {kInput, kEnd, kSelectedOutput, unwatched(Role::function), kPredicate}},
                       {6, {kSelected, kEnd, kStencil, kSelectedOutput, unwatched(Role::function), kPredicate}},
                       {7, {kSelected, kEnd, over(Role::second_input, Extent::selected), kStencil, kSelectedOutput,
                            unwatched(Role::function), kPredicate}})
WARPSAN_HOST_ALGORITHM(fill, none, {3, {kOutput, kEnd, kValue}})
WARPSAN_HOST_ALGORITHM(fill_n, none, {3, {kOutput, kSize, kValue}})
WARPSAN_HOST_ALGORITHM(uninitialized_fill, none, {3, {kOutput, kEnd, kValue}})
WARPSAN_HOST_ALGORITHM(uninitialized_fill_n, none, {3, {kOutput, kSize, kValue}})
WARPSAN_HOST_ALGORITHM(sequence, none, {2, {kOutput, kEnd, kValue, kValue}})
// A generator has nothing but shared state to go by, and Thrust's own examples give it some on the host.
WARPSAN_HOST_ALGORITHM(generate, none, {3, {kOutput, kEnd, kValue}})
WARPSAN_HOST_ALGORITHM(generate_n, none, {3, {kOutput, kSize, kValue}})
WARPSAN_HOST_ALGORITHM(tabulate, none, {3, {kOutput, kEnd, kFunction}})
WARPSAN_HOST_ALGORITHM(replace, none, {4, {kSearched, kEnd, kValue, kValue}})
WARPSAN_HOST_ALGORITHM(replace_if, none, {4, {kSelected, kEnd, kPredicate, kValue}},
                       {5, {kSelected, kEnd, kStencil, kPredicate, kValue}})
WARPSAN_HOST_ALGORITHM(replace_copy, none, {5, {kInput, kEnd, kOutput, kValue, kValue}})
WARPSAN_HOST_ALGORITHM(replace_copy_if, none, {5, {kInput, kEnd, kOutput, kPredicate, kValue}},
                       {6, {kInput, kEnd, kStencil, kOutput, kPredicate, kValue}})
WARPSAN_HOST_ALGORITHM(adjacent_difference, none,
                       {3, {kInput, kEnd, kOutput, calls(Role::function, Extent::after_first)}})

WARPSAN_HOST_ALGORITHM(copy, none, {3, {kInput, kEnd, kOutput}})
WARPSAN_HOST_ALGORITHM(copy_n, none, {3, {kInput, kSize, kOutput}})
WARPSAN_HOST_ALGORITHM(uninitialized_copy, none, {3, {kInput, kEnd, kOutput}})
WARPSAN_HOST_ALGORITHM(uninitialized_copy_n, none, {3, {kInput, kSize, kOutput}})
WARPSAN_HOST_ALGORITHM(swap_ranges, none, {3, {kInput, kEnd, kPartner}})
WARPSAN_HOST_ALGORITHM(reverse, none, {2, {kInput, kEnd}})
WARPSAN_HOST_ALGORITHM(reverse_copy, none, {3, {kInput, kEnd, kOutput}})
WARPSAN_HOST_ALGORITHM(shuffle, none, {3, {kInput, kEnd, kValue}})
WARPSAN_HOST_ALGORITHM(shuffle_copy, none, {4, {kInput, kEnd, kShuffled, kValue}})
WARPSAN_HOST_ALGORITHM(gather, none, {4, {kMap, kEnd, over(Role::input, Extent::mapped), kOutput}})
WARPSAN_HOST_ALGORITHM(gather_if, none,
                       {5, {kMap, kEnd, kStencil, over(Role::input, Extent::mapped), kSelectedOutput, kPredicate}})
WARPSAN_HOST_ALGORITHM(scatter, none, {4, {kInput, kEnd, kMap, over(Role::output, Extent::mapped)}})
WARPSAN_HOST_ALGORITHM(scatter_if, none,
                       {5, {kSelected, kEnd, over(Role::map, Extent::selected), kStencil,
                            over(Role::output, Extent::mapped), kPredicate}})

WARPSAN_HOST_ALGORITHM(copy_if, none, {4, {kInput, kEnd, kResult, kPredicate}},
                       {5, {kSelected, kEnd, kStencil, kResult, kPredicate}})
WARPSAN_HOST_ALGORITHM(remove_copy, none, {4, {kInput, kEnd, kResult, kValue}})
WARPSAN_HOST_ALGORITHM(remove_copy_if, none, {4, {kInput, kEnd, kResult, kPredicate}},
                       {5, {over(Role::input, Extent::rejected), kEnd, kStencil, kResult, kPredicate}})
WARPSAN_HOST_ALGORITHM(remove, none, {3, {kInput, kEnd, kValue}})
WARPSAN_HOST_ALGORITHM(remove_if, none, {3, {kInput, kEnd, kPredicate}}, {4, {kInput, kEnd, kStencil, kPredicate}})
WARPSAN_HOST_ALGORITHM(unique, none, {2, {kInput, kEnd, kComparator}})
WARPSAN_HOST_ALGORITHM(unique_copy, none, {3, {kInput, kEnd, kResult, kComparator}})
WARPSAN_HOST_ALGORITHM(unique_by_key, none, {3, {kInput, kEnd, kValues, kComparator}})
WARPSAN_HOST_ALGORITHM(unique_by_key_copy, none, {5, {kInput, kEnd, kValues, kFirstResult, kSecondResult, kComparator}})
WARPSAN_HOST_ALGORITHM(partition, none, {3, {kInput, kEnd, kPredicate}}, {4, {kInput, kEnd, kStencil, kPredicate}})
WARPSAN_HOST_ALGORITHM(stable_partition, none, {3, {kInput, kEnd, kPredicate}},
                       {4, {kInput, kEnd, kStencil, kPredicate}})
WARPSAN_HOST_ALGORITHM(partition_copy, none, {5, {kInput, kEnd, kFirstResult, kFalseResult, kPredicate}},
                       {6, {kInput, kEnd, kStencil, kFirstResult, kFalseResult, kPredicate}})
WARPSAN_HOST_ALGORITHM(stable_partition_copy, none, {5, {kInput, kEnd, kFirstResult, kFalseResult, kPredicate}},
                       {6, {kInput, kEnd, kStencil, kFirstResult, kFalseResult, kPredicate}})

WARPSAN_HOST_ALGORITHM(count, none, {3, {kInput, kEnd, kValue}})
WARPSAN_HOST_ALGORITHM(count_if, none, {3, {kInput, kEnd, kPredicate}})
WARPSAN_HOST_ALGORITHM(find, none, {3, {kInput, kEnd, kValue}})
WARPSAN_HOST_ALGORITHM(find_if, none, {3, {kInput, kEnd, kPredicate}})
WARPSAN_HOST_ALGORITHM(find_if_not, none, {3, {kInput, kEnd, kPredicate}})
WARPSAN_HOST_ALGORITHM(all_of, none, {3, {kInput, kEnd, kPredicate}})
WARPSAN_HOST_ALGORITHM(any_of, none, {3, {kInput, kEnd, kPredicate}})
WARPSAN_HOST_ALGORITHM(none_of, none, {3, {kInput, kEnd, kPredicate}})
WARPSAN_HOST_ALGORITHM(is_partitioned, none, {3, {kInput, kEnd, unwatched(Role::predicate)}})
WARPSAN_HOST_ALGORITHM(partition_point, partition, {3, {kInput, kEnd, unwatched(Role::predicate)}})
WARPSAN_HOST_ALGORITHM(unique_count, none, {2, {kInput, kEnd, kComparator}})
WARPSAN_HOST_ALGORITHM(equal, none, {3, {kInput, kEnd, kPartner, kFunction}})
WARPSAN_HOST_ALGORITHM(mismatch, none, {3, {kInput, kEnd, kPartner, kFunction}})
WARPSAN_HOST_ALGORITHM(min_element, none, {2, {kInput, kEnd, kComparator}})
WARPSAN_HOST_ALGORITHM(max_element, none, {2, {kInput, kEnd, kComparator}})
WARPSAN_HOST_ALGORITHM(minmax_element, none, {2, {kInput, kEnd, kComparator}})

WARPSAN_HOST_ALGORITHM(reduce, reduction, {2, {kInput, kEnd, kInitial, kOperator}})
WARPSAN_HOST_ALGORITHM(transform_reduce, reduction, {5, {kInput, kEnd, kFunction, kInitial, kOperator}})
WARPSAN_HOST_ALGORITHM(inner_product, reduction, {4, {kInput, kEnd, kPartner, kInitial, kOperator, kFunction}})
WARPSAN_HOST_ALGORITHM(reduce_by_key, scan,
                       {5, {kInput, kEnd, kValues, kFirstResult, kSecondResult, kComparator, kOperator}})
WARPSAN_HOST_ALGORITHM(inclusive_scan, scan, {3, {kInput, kEnd, kOutput, kOperator}},
                       {5, {kInput, kEnd, kOutput, kInitial, kOperator}})
WARPSAN_HOST_ALGORITHM(exclusive_scan, scan, {3, {kInput, kEnd, kOutput, kInitial, kOperator}})
WARPSAN_HOST_ALGORITHM(transform_inclusive_scan, scan, {5, {kInput, kEnd, kOutput, kFunction, kOperator}},
                       {6, {kInput, kEnd, kOutput, kFunction, kInitial, kOperator}})
WARPSAN_HOST_ALGORITHM(transform_exclusive_scan, scan, {6, {kInput, kEnd, kOutput, kFunction, kInitial, kOperator}})
WARPSAN_HOST_ALGORITHM(inclusive_scan_by_key, scan, {4, {kInput, kEnd, kValues, kOutput, kComparator, kOperator}})
WARPSAN_HOST_ALGORITHM(exclusive_scan_by_key, scan,
                       {4, {kInput, kEnd, kValues, kOutput, kInitial, kComparator, kOperator}})

WARPSAN_HOST_ALGORITHM(sort, ordering, {2, {kInput, kEnd, kComparator}})
WARPSAN_HOST_ALGORITHM(stable_sort, ordering, {2, {kInput, kEnd, kComparator}})
WARPSAN_HOST_ALGORITHM(sort_by_key, ordering, {3, {kInput, kEnd, kValues, kComparator}})
WARPSAN_HOST_ALGORITHM(stable_sort_by_key, ordering, {3, {kInput, kEnd, kValues, kComparator}})
WARPSAN_HOST_ALGORITHM(is_sorted, ordering, {2, {kInput, kEnd, kComparator}})
WARPSAN_HOST_ALGORITHM(is_sorted_until, ordering, {2, {kInput, kEnd, kComparator}})

#define WARPSAN_HOST_SEARCH(name)                                                                    \
  WARPSAN_HOST_ALGORITHM(name, search, {3, {kSearched, kEnd, kValue, kComparator}},                  \
                         {5, {kInput, kEnd, over(Role::values, Extent::second_length), kEnd,         \
                              over(Role::output, Extent::second_length), kComparator}})
WARPSAN_HOST_SEARCH(lower_bound)
WARPSAN_HOST_SEARCH(upper_bound)
WARPSAN_HOST_SEARCH(binary_search)
WARPSAN_HOST_SEARCH(equal_range)

WARPSAN_HOST_ALGORITHM(merge, ordering,
                       {5, {kInput, kEnd, kSecond, kEnd, over(Role::output, Extent::both_lengths), kComparator}})
WARPSAN_HOST_ALGORITHM(merge_by_key, ordering,
                       {8, {kInput, kEnd, kSecond, kEnd, kValues, kSecondValues,
                            over(Role::output, Extent::both_lengths), over(Role::second_output, Extent::both_lengths),
                            kComparator}})

#define WARPSAN_HOST_SET_OPERATION(name)                                                             \
  WARPSAN_HOST_ALGORITHM(name, ordering, {5, {kInput, kEnd, kSecond, kEnd, kResult, kComparator}})
#define WARPSAN_HOST_SET_OPERATION_BY_KEY(name)                                                      \
  WARPSAN_HOST_ALGORITHM(name, ordering, {8, {kInput, kEnd, kSecond, kEnd, kValues, kSecondValues,   \
                                              kFirstResult, kSecondResult, kComparator}})
WARPSAN_HOST_SET_OPERATION(set_union)
WARPSAN_HOST_SET_OPERATION(set_intersection)
WARPSAN_HOST_SET_OPERATION(set_difference)
WARPSAN_HOST_SET_OPERATION(set_symmetric_difference)
WARPSAN_HOST_SET_OPERATION_BY_KEY(set_union_by_key)
WARPSAN_HOST_SET_OPERATION_BY_KEY(set_difference_by_key)
WARPSAN_HOST_SET_OPERATION_BY_KEY(set_symmetric_difference_by_key)
WARPSAN_HOST_ALGORITHM(set_intersection_by_key, ordering,
                       {7, {kInput, kEnd, kSecond, kEnd, kValues, kFirstResult, kSecondResult, kComparator}})
// clang-format on

#undef WARPSAN_HOST_SET_OPERATION_BY_KEY
#undef WARPSAN_HOST_SET_OPERATION
#undef WARPSAN_HOST_SEARCH
#undef WARPSAN_HOST_ALGORITHM

THRUST_NAMESPACE_END

#endif
