// Every overload of every algorithm, against Thrust's sequential system and against its overlap rules on both.
//
// One table drives both. An entry calls an algorithm on up to six ranges, named a to f, and lists its rules apart from
// the back end's declarations: "ac!" forbids a and c to overlap, and "ac=" allows them to be the same range only.
#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <sstream>

#include "support.h"

namespace {

constexpr std::size_t kRanges = 6;

template <class Iterator>
struct Arguments {
  Iterator a, b, c, d, e, f;
  int n;
};

// What range a to f must hold.
enum Content : char { any = '.', sorted = 's', indices = 'i', parted = 'p' };

struct Entry {
  std::string name, contents, rules;
  std::function<long(Arguments<int*>)> sequential;
  std::function<long(Arguments<thrust::device_ptr<int>>)> checked;
};

void PrintTo(const Entry& entry, std::ostream* out) { *out << entry.name; }

struct Odd {
  __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};
struct Triple {
  __host__ __device__ int operator()(int x) const { return 3 * x + 1; }
};
struct Bump {
  __host__ __device__ void operator()(int& x) const { x += 2; }
};
struct Seven {
  __host__ __device__ int operator()() const { return 7; }
};
struct ByFours {
  __host__ __device__ bool operator()(int x, int y) const { return x / 4 < y / 4; }
};
struct SameFour {
  __host__ __device__ bool operator()(int x, int y) const { return x / 4 == y / 4; }
};
struct Sum {
  __host__ __device__ int operator()(int x, int y) const { return x + y; }
};
// Associative, and not commutative.
struct LastOdd {
  __host__ __device__ int operator()(int x, int y) const { return y % 2 != 0 ? y : x; }
};

// Without a policy on the device, and with thrust::host on the host, where Thrust's own sequential code does the work.
#define CALL(algorithm, ...)                               \
  [&](auto... arguments) {                                 \
    if constexpr (std::is_pointer_v<decltype(a)>) {        \
      return thrust::algorithm(thrust::host, arguments...); \
    } else {                                               \
      return thrust::algorithm(arguments...);              \
    }                                                      \
  }(__VA_ARGS__)

// The expression gives a number that stands for the algorithm's result.
#define ENTRY(name, contents, rules, ...)                                                                           \
  entry(#name, contents, rules, [](auto ranges) -> long {                                                           \
    [[maybe_unused]] const auto a = ranges.a, b = ranges.b, c = ranges.c, d = ranges.d, e = ranges.e, f = ranges.f; \
    const int n = ranges.n;                                                                                         \
    return __VA_ARGS__;                                                                                             \
  })

template <class Body>
Entry entry(const char* name, std::string contents, const char* rules, Body body) {
  contents.resize(kRanges, any);
  return {name, contents, rules, body, body};
}

template <class Pair, class Iterator>
long ends(Pair pair, Iterator first, Iterator second) {
  return (pair.first - first) * 100000 + (pair.second - second);
}

// These take away what is unspecified: a tail, and the order within a stretch.
template <class Iterator>
long cleared(Iterator first, Iterator end, int n) {
  thrust::fill(end, first + n, 0);
  return end - first;
}
template <class Iterator>
long ordered(Iterator first, Iterator end) {
  thrust::sort(first, end);
  return end - first;
}
template <class Iterator>
long sides(Iterator first, Iterator middle, int n) {
  ordered(middle, first + n);
  return ordered(first, middle);
}

template <class Iterator>
long shuffled(Iterator a, Iterator b, int n, bool in_place) {
  thrust::default_random_engine engine(n);
  if (in_place) {
    thrust::shuffle(a, a + n, engine);
  } else {
    thrust::shuffle_copy(a, a + n, b, engine);
  }
  return engine();
}

#define BY_KEY_RULES "ae! be! ce! de! af! bf! cf! df!"
#define SET_OPERATION(name)                                                      \
  ENTRY(name, "ss", "ac! bc!", CALL(name, a, a + n, b, b + (n + 1) / 2, c) - c), \
      ENTRY(name##_comparator, "ss", "ac! bc!", CALL(name, a, a + (n + 1) / 2, b, b + n, c, ByFours()) - c)
#define SET_OPERATION_BY_KEY(name)                                                                   \
  ENTRY(name, "ss", BY_KEY_RULES, ends(CALL(name, a, a + n, b, b + (n + 1) / 2, c, d, e, f), e, f)), \
      ENTRY(name##_comparator, "ss", "", ends(CALL(name, a, a + n, b, b + n, c, d, e, f, ByFours()), e, f))

std::vector<Entry> entries() {
  return {
      ENTRY(for_each, "", "", CALL(for_each, a, a + n, Bump()) - a),
      ENTRY(for_each_n, "", "", CALL(for_each_n, a, n, Bump()) - a),
      ENTRY(transform, "", "ab=", CALL(transform, a, a + n, b, Triple()) - b),
      ENTRY(transform_binary, "", "ac= bc=", CALL(transform, a, a + n, b, c, thrust::minus<int>()) - c),
      ENTRY(transform_if, "", "ab=", CALL(transform_if, a, a + n, b, Triple(), Odd()) - b),
      ENTRY(transform_if_stencil, "", "ac= bc=", CALL(transform_if, a, a + n, b, c, Triple(), Odd()) - c),
      ENTRY(transform_if_binary, "", "ad= bd= cd=", CALL(transform_if, a, a + n, b, c, d, Sum(), Odd()) - d),
      ENTRY(fill, "", "", (CALL(fill, a, a + n, 5), 0)),
      ENTRY(fill_n, "", "", CALL(fill_n, a, n, 5) - a),
      ENTRY(uninitialized_fill, "", "", (CALL(uninitialized_fill, a, a + n, 5), 0)),
      ENTRY(uninitialized_fill_n, "", "", CALL(uninitialized_fill_n, a, n, 5) - a),
      ENTRY(generate, "", "", (CALL(generate, a, a + n, Seven()), 0)),
      ENTRY(generate_n, "", "", CALL(generate_n, a, n, Seven()) - a),
      ENTRY(tabulate, "", "", (CALL(tabulate, a, a + n, Triple()), 0)),
      ENTRY(sequence, "", "", (CALL(sequence, a, a + n), CALL(sequence, b, b + n, 4, -3), 0)),
      ENTRY(replace, "", "", (CALL(replace, a, a + n, 3, 99), 0)),
      ENTRY(replace_if, "", "", (CALL(replace_if, a, a + n, Odd(), 99), 0)),
      ENTRY(replace_if_stencil, "", "ab=", (CALL(replace_if, a, a + n, b, Odd(), 99), 0)),
      ENTRY(replace_copy, "", "ab=", CALL(replace_copy, a, a + n, b, 3, 99) - b),
      ENTRY(replace_copy_if, "", "ab=", CALL(replace_copy_if, a, a + n, b, Odd(), 99) - b),
      ENTRY(replace_copy_if_stencil, "", "ac= bc=", CALL(replace_copy_if, a, a + n, b, c, Odd(), 99) - c),
      ENTRY(adjacent_difference, "", "ab=", CALL(adjacent_difference, a, a + n, b) - b),

      ENTRY(copy, "", "ab=", CALL(copy, a, a + n, b) - b),
      ENTRY(copy_n, "", "ab=", CALL(copy_n, a, n, b) - b),
      ENTRY(uninitialized_copy, "", "ab=", CALL(uninitialized_copy, a, a + n, b) - b),
      ENTRY(uninitialized_copy_n, "", "ab=", CALL(uninitialized_copy_n, a, n, b) - b),
      ENTRY(swap_ranges, "", "ab=", CALL(swap_ranges, a, a + n, b) - b),
      ENTRY(reverse, "", "", (CALL(reverse, a, a + n), 0)),
      ENTRY(reverse_copy, "", "ab!", CALL(reverse_copy, a, a + n, b) - b),
      ENTRY(shuffle, "", "", shuffled(a, b, n, true)),
      ENTRY(shuffle_copy, "", "ab!", shuffled(a, b, n, false)),
      ENTRY(gather, "i", "ac! bc!", CALL(gather, a, a + n, b, c) - c),
      ENTRY(gather_if, "i", "ad! bd! cd!", CALL(gather_if, a, a + n, b, c, d, Odd()) - d),
      ENTRY(gather_if_truth, "i", "", CALL(gather_if, a, a + n, b, c, d) - d),
      ENTRY(scatter, ".i", "ac! bc!", (CALL(scatter, a, a + n, b, c), 0)),
      ENTRY(scatter_if, ".i", "ad! bd! cd!", (CALL(scatter_if, a, a + n, b, c, d, Odd()), 0)),
      ENTRY(scatter_if_truth, ".i", "", (CALL(scatter_if, a, a + n, b, c, d), 0)),

      ENTRY(copy_if, "", "ab!", CALL(copy_if, a, a + n, b, Odd()) - b),
      ENTRY(copy_if_stencil, "", "ac! bc!", CALL(copy_if, a, a + n, b, c, Odd()) - c),
      ENTRY(remove, "", "", cleared(a, CALL(remove, a, a + n, 3), n)),
      ENTRY(remove_if, "", "", cleared(a, CALL(remove_if, a, a + n, Odd()), n)),
      ENTRY(remove_if_stencil, "", "ab!", cleared(a, CALL(remove_if, a, a + n, b, Odd()), n)),
      ENTRY(remove_copy, "", "ab!", CALL(remove_copy, a, a + n, b, 3) - b),
      ENTRY(remove_copy_if, "", "ab!", CALL(remove_copy_if, a, a + n, b, Odd()) - b),
      ENTRY(remove_copy_if_stencil, "", "ac! bc!", CALL(remove_copy_if, a, a + n, b, c, Odd()) - c),
      ENTRY(unique, "s", "", cleared(a, CALL(unique, a, a + n, SameFour()), n)),
      ENTRY(unique_copy, "s", "ab!", CALL(unique_copy, a, a + n, b) - b),
      ENTRY(unique_count, "s", "", CALL(unique_count, a, a + n)),
      ENTRY(unique_by_key, "s", "ab!",
            [&](auto end) {
              return cleared(a, end.first, n) + cleared(b, end.second, n);
            }(CALL(unique_by_key, a, a + n, b))),
      ENTRY(unique_by_key_copy, "s", "ac! ad! bc! bd!",
            ends(CALL(unique_by_key_copy, a, a + n, b, c, d, SameFour()), c, d)),
      ENTRY(partition, "", "", sides(a, CALL(partition, a, a + n, Odd()), n)),
      ENTRY(partition_stencil, "", "ab!", sides(a, CALL(partition, a, a + n, b, Odd()), n)),
      ENTRY(stable_partition, "", "", CALL(stable_partition, a, a + n, Odd()) - a),
      ENTRY(stable_partition_stencil, "", "ab!", CALL(stable_partition, a, a + n, b, Odd()) - a),
      ENTRY(partition_copy, "", "ab! ac! bc!",
            [&](auto end) {
              return ordered(b, end.first) - ordered(c, end.second);
            }(CALL(partition_copy, a, a + n, b, c, Odd()))),
      ENTRY(partition_copy_stencil, "", "ac! ad! bc! bd!",
            [&](auto end) {
              return ordered(c, end.first) - ordered(d, end.second);
            }(CALL(partition_copy, a, a + n, b, c, d, Odd()))),
      ENTRY(stable_partition_copy, "", "ab! ac! bc!", ends(CALL(stable_partition_copy, a, a + n, b, c, Odd()), b, c)),
      ENTRY(stable_partition_copy_stencil, "", "ac! ad! bc! bd!",
            ends(CALL(stable_partition_copy, a, a + n, b, c, d, Odd()), c, d)),

      ENTRY(partition_point, "p", "", CALL(partition_point, a, a + n, Odd()) - a),
      ENTRY(is_partitioned, "p", "", 2 * CALL(is_partitioned, a, a + n, Odd()) + CALL(is_partitioned, b, b + n, Odd())),
      ENTRY(all_of, "p", "", 2 * CALL(all_of, a, a + n / 8, Odd()) + CALL(all_of, a, a + n, Odd())),
      ENTRY(any_of, "p", "", 2 * CALL(any_of, a + n - n / 8, a + n, Odd()) + CALL(any_of, a, a + n, Odd())),
      ENTRY(none_of, "p", "", 2 * CALL(none_of, a + n - n / 8, a + n, Odd()) + CALL(none_of, a, a + n, Odd())),
      ENTRY(count, "", "", CALL(count, a, a + n, 3)),
      ENTRY(count_if, "", "", CALL(count_if, a, a + n, Odd())),
      ENTRY(find, "s", "", CALL(find, a, a + n, 30) - a),
      ENTRY(find_if, "s", "", CALL(find_if, a, a + n, Odd()) - a),
      ENTRY(find_if_not, "p", "", CALL(find_if_not, a, a + n, Odd()) - a),
      ENTRY(equal, "", "", 2 * CALL(equal, a, a + n, a) + CALL(equal, a, a + n, b, SameFour())),
      ENTRY(mismatch, "ss", "", ends(CALL(mismatch, a, a + n, b), a, b)),
      ENTRY(min_element, "", "", CALL(min_element, a, a + n, ByFours()) - a),
      ENTRY(max_element, "", "", CALL(max_element, a, a + n) - a),
      ENTRY(minmax_element, "", "", ends(CALL(minmax_element, a, a + n), a, a)),

      ENTRY(reduce, "", "", CALL(reduce, a, a + n) + 3 * CALL(reduce, b, b + n, 5, Sum())),
      ENTRY(transform_reduce, "", "", CALL(transform_reduce, a, a + n, Triple(), 5, Sum())),
      ENTRY(inner_product, "", "", CALL(inner_product, a, a + n, b, 5)),
      ENTRY(reduce_by_key, "s", "ac! ad! bc! bd!", ends(CALL(reduce_by_key, a, a + n, b, c, d), c, d)),
      ENTRY(reduce_by_key_in_order, "s", "",
            ends(CALL(reduce_by_key, a, a + n, b, c, d, thrust::equal_to<int>(), LastOdd()), c, d)),
      ENTRY(inclusive_scan, "", "ab=", CALL(inclusive_scan, a, a + n, b) - b),
      ENTRY(inclusive_scan_in_order, "", "ab=", CALL(inclusive_scan, a, a + n, b, LastOdd()) - b),
      ENTRY(exclusive_scan, "", "ab=", CALL(exclusive_scan, a, a + n, b, 5) - b),
      ENTRY(transform_inclusive_scan, "", "ab=", CALL(transform_inclusive_scan, a, a + n, b, Triple(), Sum()) - b),
      ENTRY(transform_exclusive_scan, "",
            "ab=", CALL(transform_exclusive_scan, a, a + n, b, Triple(), 5, LastOdd()) - b),
#if THRUST_VERSION >= 200800
      ENTRY(inclusive_scan_from, "", "ab=", CALL(inclusive_scan, a, a + n, b, 5, Sum()) - b),
      ENTRY(transform_inclusive_scan_from, "",
            "ab=", CALL(transform_inclusive_scan, a, a + n, b, Triple(), 5, Sum()) - b),
#endif
      ENTRY(inclusive_scan_by_key, "s", "ac= bc=", CALL(inclusive_scan_by_key, a, a + n, b, c, SameFour(), Sum()) - c),
      ENTRY(exclusive_scan_by_key, "s", "ac= bc=", CALL(exclusive_scan_by_key, a, a + n, b, c, 5) - c),

      ENTRY(sort, "", "", (CALL(sort, a, a + n), CALL(sort, b, b + n, thrust::greater<int>()), 0)),
      ENTRY(stable_sort, "", "", (CALL(stable_sort, a, a + n, ByFours()), 0)),
      ENTRY(sort_by_key, "i", "ab!", (CALL(sort_by_key, a, a + n, b), 0)),
      ENTRY(stable_sort_by_key, "", "ab!", (CALL(stable_sort_by_key, a, a + n, b, thrust::greater<int>()), 0)),
      ENTRY(stable_sort_by_key_comparator, "", "ab!", (CALL(stable_sort_by_key, a, a + n, b, ByFours()), 0)),
      ENTRY(is_sorted, "s", "", 2 * CALL(is_sorted, a, a + n) + CALL(is_sorted, b, b + n, ByFours())),
      ENTRY(is_sorted_until, "p", "", CALL(is_sorted_until, a, a + n, ByFours()) - a),
      ENTRY(lower_bound, "s", "", CALL(lower_bound, a, a + n, 17) - a),
      ENTRY(upper_bound, "s", "", CALL(upper_bound, a, a + n, 17, ByFours()) - a),
      ENTRY(binary_search, "s", "", 2 * CALL(binary_search, a, a + n, 17) + CALL(binary_search, a, a + n, 500)),
      ENTRY(equal_range, "s", "", ends(CALL(equal_range, a, a + n, 17, ByFours()), a, a)),
      ENTRY(lower_bound_many, "s", "ac! bc=", CALL(lower_bound, a, a + n, b, b + n, c, ByFours()) - c),
      ENTRY(upper_bound_many, "s", "ac! bc=", CALL(upper_bound, a, a + n, b, b + n, c) - c),
      ENTRY(binary_search_many, "s", "ac! bc=", CALL(binary_search, a, a + n, b, b + n, c) - c),
      SET_OPERATION(merge),
      SET_OPERATION(set_union),
      SET_OPERATION(set_intersection),
      SET_OPERATION(set_difference),
      SET_OPERATION(set_symmetric_difference),
      SET_OPERATION_BY_KEY(merge_by_key),
      SET_OPERATION_BY_KEY(set_union_by_key),
      SET_OPERATION_BY_KEY(set_difference_by_key),
      SET_OPERATION_BY_KEY(set_symmetric_difference_by_key),
      ENTRY(set_intersection_by_key, "ss", "ad! bd! cd! ae! be! ce!",
            ends(CALL(set_intersection_by_key, a, a + n, b, b + n, c, d, e), d, e)),
  };
}

// All ranges are parts of one vector, each with room for 2n elements, so that neighbours touch end to start.
class Algorithms : public ::testing::TestWithParam<Entry> {
 protected:
  using Starts = std::array<int, kRanges>;

  static Starts side_by_side(int n) { return {0, 2 * n, 4 * n, 6 * n, 8 * n, 10 * n}; }

  static std::vector<int> memory_for(const Starts& starts, int n) {
    std::vector<int> memory = random_ints(2 * n * kRanges + 2, 40, n);
    for (std::size_t k = 0; k < kRanges; ++k) {
      const auto first = memory.begin() + starts[k];
      const char content = GetParam().contents[k];
      if (content == sorted) std::sort(first, first + n);
      if (content == parted) std::partition(first, first + n, Odd());
      if (content == indices) {
        std::iota(first, first + n, 0);
        std::shuffle(first, first + n, std::mt19937(n));
      }
    }
    return memory;
  }

  template <class Iterator>
  static Arguments<Iterator> arguments(Iterator base, const Starts& at, int n) {
    return {base + at[0], base + at[1], base + at[2], base + at[3], base + at[4], base + at[5], n};
  }

  static void expect_sequential_result(const Starts& starts, int n) {
    std::vector<int> expected = memory_for(starts, n);
    Ints memory = on_device(expected);
    long result = 0;
    WARPSAN_EXPECT_CLEAN(result = GetParam().checked(arguments(memory.data(), starts, n)));
    EXPECT_EQ(result, GetParam().sequential(arguments(expected.data(), starts, n)));
    EXPECT_EQ(on_host(memory), expected);
  }

  static std::string races_with(const Starts& starts, int n) {
    Ints memory = on_device(memory_for(starts, n));
    std::string races;
    // A call that overwrites its own indices may go on to use the wrong ones.
    errors_of("out-of-bounds",
              [&] { races = errors_of("race", [&] { GetParam().checked(arguments(memory.data(), starts, n)); }); });
    return races;
  }

  static std::string races_on_host_with(const Starts& starts, int n) {
    std::vector<int> memory = memory_for(starts, n);
    return errors_of("race", [&] { GetParam().sequential(arguments(memory.data(), starts, n)); });
  }
};

TEST_P(Algorithms, ComputeWhatTheSequentialSystemDoes) {
  for (const int n : {0, 1, 2, 7, 33, 1025, 5003}) {
    SCOPED_TRACE(n);
    expect_sequential_result(side_by_side(n), n);
  }
}

TEST_P(Algorithms, KeepTheirOverlapRules) {
  constexpr int n = 37;
  std::istringstream rules(GetParam().rules);
  for (std::string rule; rules >> rule;) {
    SCOPED_TRACE(rule);
    Starts starts = side_by_side(n);
    const int shared = starts[rule[0] - 'a'];
    int& moved = starts[rule[1] - 'a'];

    moved = shared;
    if (rule[2] == '=') {
      EXPECT_EQ(races_with(starts, n), "");
      EXPECT_EQ(races_on_host_with(starts, n), "");
    } else {
      EXPECT_TRUE(says(races_with(starts, n), "thrust::" + GetParam().name.substr(0, 4)));
      EXPECT_TRUE(says(races_on_host_with(starts, n), "thrust::" + GetParam().name.substr(0, 4)));
    }
    moved = shared + 1;
    EXPECT_TRUE(says(races_with(starts, n), "thrust::" + GetParam().name.substr(0, 4)));
    EXPECT_TRUE(says(races_on_host_with(starts, n), "thrust::" + GetParam().name.substr(0, 4)));
    // Right behind the other range. Only an output of two inputs is longer than n.
    moved = shared + n;
    if (GetParam().contents[1] != sorted) expect_sequential_result(starts, n);
  }
}

INSTANTIATE_TEST_SUITE_P(Thrust, Algorithms, ::testing::ValuesIn(entries()),
                         [](const ::testing::TestParamInfo<Entry>& info) { return info.param.name; });

}  // namespace
