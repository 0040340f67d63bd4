// One call of an algorithm on the host: checked by what its signature says of each argument, and run by Thrust's own
// code.
#pragma once

#include <thrust/system/cpp/detail/execution_policy.h>
#include <warpsan/thrust/host_probes.h>
#include <warpsan/thrust/valued_output.h>

#include <tuple>

THRUST_NAMESPACE_BEGIN
namespace checked::host {

// The host system under another name, for which nothing is overloaded.
struct Unchecked : thrust::system::cpp::execution_policy<Unchecked> {};

// Which of its elements a range has in the call.
enum class Extent : std::uint8_t {
  first_length,   // as many as the first range that has an end or a size
  second_length,  // or the second
  both_lengths,
  claimed,   // the first length, but only its function accesses them
  searched,  // the first length, and nothing is written
  selected,  // of the first length, those whose stencil passes
  rejected,
  mapped,        // those that the map's selected elements index
  result,        // up to the iterator that the call returns
  first_result,  // up to one of the pair that it returns
  second_result,
  after_first,  // for a functor: it is not called for the first position
};

struct Parameter {
  enum class Kind : std::uint8_t { range, end, size, functor, unwatched_functor, initial, other };

  Kind kind;
  Role role;
  Extent extent;
  bool has_own_positions = false;  // its k-th element has nothing to do with that of another range
};

// What is probed, apart from the footprint.
enum class Probe : std::uint8_t { none, ordering, search, partition, reduction, scan };

// The parameters after the policy. An overload has at least `least` of them.
struct Signature {
  static constexpr std::size_t kMostParameters = 9;

  std::size_t least = 0, count = 0;
  Parameter parameters[kMostParameters] = {};

  constexpr Signature() = default;
  constexpr Signature(std::size_t least, std::initializer_list<Parameter> list) : least(least) {
    for (const Parameter& parameter : list) parameters[count++] = parameter;
  }

  // The place of a parameter among the first `given`, or `given`.
  constexpr std::size_t find(std::size_t given, Parameter::Kind kind, Role role) const {
    std::size_t i = 0;
    for (; i < given; ++i) {
      const auto own =
          parameters[i].kind == Parameter::Kind::unwatched_functor ? Parameter::Kind::functor : parameters[i].kind;
      if (own == kind && parameters[i].role == role) break;
    }
    return i;
  }
};

// Its count is 0 if no overload takes that many arguments.
constexpr Signature signature_for(std::size_t given, std::initializer_list<Signature> overloads) {
  for (const Signature& signature : overloads) {
    if (signature.least <= given && given <= signature.count) return signature;
  }
  return {};
}

// What stands for an argument that the overload lacks.
struct Absent {};

struct IsTrue {
  template <class T>
  auto operator()(const T& value) const -> decltype(static_cast<bool>(value)) {
    return static_cast<bool>(value);
  }
};

// `Description` has the algorithm's kName, its kProbe and signature(count).
template <class Description, class... Arguments>
class CheckedCall {
 public:
  explicit CheckedCall(const void* frame, Arguments&... arguments) : arguments_(arguments...) {
    if constexpr (is_traceable<Type<0>>) call_ = runtime::begin_host_call(Description::kName, frame);
  }
  CheckedCall(const CheckedCall&) = delete;
  CheckedCall& operator=(const CheckedCall&) = delete;
  ~CheckedCall() { runtime::end_host_call(call_); }

  template <std::size_t... kPlaces>
  auto run(std::index_sequence<kPlaces...> /*places*/) {
    if constexpr (is_traceable<Type<0>>) {
      if (call_ != nullptr) {
        (measure<kPlaces>(), ...);
        if ((trace_ahead<kPlaces>() & ...)) probe();
        runtime::start_running(*call_);
      }
    }
    const Unchecked policy;
    if constexpr (std::is_void<decltype(Description::next(policy, passed<kPlaces>()...))>::value) {
      Description::next(policy, passed<kPlaces>()...);
    } else {
      auto result = Description::next(policy, passed<kPlaces>()...);
      if (call_ != nullptr) (trace_result<kPlaces>(result), ...);
      return result;
    }
  }

 private:
  using Kind = Parameter::Kind;
  static constexpr std::size_t kCount = sizeof...(Arguments);
  static constexpr Signature kSignature = Description::signature(kCount);

  template <std::size_t kPlace>
  using Type = std::decay_t<std::tuple_element_t<kPlace, std::tuple<Arguments...>>>;

  template <Kind kKind, Role kRole, class Default = Absent>
  auto argument(Default otherwise = {}) const {
    constexpr std::size_t kPlace = kSignature.find(kCount, kKind, kRole);
    if constexpr (kPlace < kCount) {
      return std::get<kPlace>(arguments_);
    } else {
      return otherwise;
    }
  }

  template <std::size_t kPlace>
  void measure() {
    constexpr Kind kKind = kSignature.parameters[kPlace].kind;
    if constexpr (kKind == Kind::size) {
      lengths_[measured_++] = Call::length(std::get<kPlace>(arguments_));
    } else if constexpr (kKind == Kind::end) {
      if constexpr (is_traceable<Type<kPlace>>) {
        auto& first = std::get<kPlace - 1>(arguments_);
        auto& last = std::get<kPlace>(arguments_);
        lengths_[measured_] = checked::length_of_range(runtime::algorithm_of(*call_), first, last);
        // A range that has been reported would run on through memory.
        if constexpr (std::is_assignable<decltype(last), decltype(first)>::value &&
                      std::is_same<decltype(first), decltype(last)>::value) {
          if (lengths_[measured_] == 0) last = first;
        }
      }
      ++measured_;
    }
  }

  Index first_position_of(const Parameter& range) const { return range.has_own_positions ? lengths_[0] : 0; }

  // Returns whether the range may be read.
  template <std::size_t kPlace>
  bool trace_ahead() {
    constexpr Parameter kParameter = kSignature.parameters[kPlace];
    if constexpr (kParameter.kind == Kind::range && is_traceable<Type<kPlace>>) {
      constexpr Extent kExtent = kParameter.extent;
      const Type<kPlace>& first = std::get<kPlace>(arguments_);
      if constexpr (kExtent <= Extent::claimed) {
        const Index count =
            kExtent == Extent::both_lengths ? lengths_[0] + lengths_[1] : lengths_[kExtent == Extent::second_length];
        return host::trace(*call_, kParameter.role, first, count,
                           kExtent == Extent::claimed ? Depth::path : Depth::element, first_position_of(kParameter));
      } else if constexpr (kExtent == Extent::searched) {
        return host::within_vector(*call_, kParameter.role, first, lengths_[0]) == lengths_[0];
      } else if constexpr (kExtent <= Extent::mapped) {
        trace_selected<kExtent>(kParameter.role, first);
      }
    }
    return true;
  }

  template <Extent kExtent, class Iterator>
  void trace_selected(Role role, const Iterator& first) {
    const Index count = lengths_[0];
    const auto map = argument<Kind::range, Role::map>();
    // Without a stencil, a predicate tests the input. Without either, all are selected.
    const auto stencil = argument<Kind::range, Role::stencil>(argument<Kind::range, Role::input>());
    const auto predicate = argument<Kind::functor, Role::predicate>(IsTrue());
    constexpr bool kSelects = kSignature.find(kCount, Kind::range, Role::stencil) < kCount ||
                              kSignature.find(kCount, Kind::functor, Role::predicate) < kCount;
    const Copies<bool> flags(kSelects ? count : 0);
    if constexpr (kSelects) {
      if (!is_readable(stencil, count) || !host::test_all(*call_, stencil, count, predicate, flags)) return;
    }
    if constexpr (kExtent != Extent::mapped || is_traceable<std::decay_t<decltype(map)>>) {
      if (!is_readable(map, count)) return;
      host::trace_at(*call_, role, first, count, Depth::element, 0, [&](Index i) -> std::optional<std::ptrdiff_t> {
        if (kSelects && flags[i] == (kExtent == Extent::rejected)) return std::nullopt;
        if constexpr (kExtent == Extent::mapped) return static_cast<std::ptrdiff_t>(host::value_at(map, i));
        return i;
      });
    }
  }

  // One that is not has a report of its own.
  template <class Iterator>
  static bool is_readable(const Iterator& first, Index count) {
    return count == 0 || (!checked::has_no_storage(first) && count <= Call::length(Reaching<Iterator>::of(first).end));
  }

  template <std::size_t kPlace, class Result>
  void trace_result(const Result& result) {
    constexpr Parameter kParameter = kSignature.parameters[kPlace];
    if constexpr (kParameter.kind == Kind::range && kParameter.extent >= Extent::result && is_traceable<Type<kPlace>>) {
      const auto trace_up_to = [&](const Type<kPlace>& last) {
        const Type<kPlace>& first = std::get<kPlace>(arguments_);
        host::trace(*call_, kParameter.role, first, Call::length(last - first), Depth::element,
                    first_position_of(kParameter));
      };
      if constexpr (kParameter.extent == Extent::result) trace_up_to(result);
      if constexpr (kParameter.extent == Extent::first_result) trace_up_to(result.first);
      if constexpr (kParameter.extent == Extent::second_result) trace_up_to(result.second);
    }
  }

  template <std::size_t kPlace>
  decltype(auto) passed() const {
    constexpr Parameter kParameter = kSignature.parameters[kPlace];
    if constexpr (kParameter.kind == Kind::functor && is_worth_watching<Type<kPlace>>) {
      // The calls of a comparator or an operator belong to no position, so each has a number of its own.
      const bool has_positions = kParameter.role == Role::function || kParameter.role == Role::predicate;
      const Index first = kParameter.extent == Extent::after_first ? 1 : 0;
      return Watched<Type<kPlace>>{std::get<kPlace>(arguments_),
                                   call_,
                                   kParameter.role,
                                   first,
                                   has_positions ? lengths_[0] : 0,
                                   kSignature.parameters[0].extent == Extent::claimed};
    } else {
      return checked::with_value_type(std::get<kPlace>(arguments_));
    }
  }

  void probe() {
    const auto input = argument<Kind::range, Role::input>();
    if constexpr (Description::kProbe != Probe::none && is_traceable<std::decay_t<decltype(input)>>) {
      if constexpr (is_probeable<ValueOf<std::decay_t<decltype(input)>>>) {
        if constexpr (Description::kProbe == Probe::ordering)
          probe_keys(input, argument<Kind::range, Role::second_input>());
        if constexpr (Description::kProbe == Probe::search) probe_search(input);
        if constexpr (Description::kProbe == Probe::partition) probe_partition(input);
        if constexpr (Description::kProbe >= Probe::reduction) probe_algebra(input);
      }
    }
  }

  template <class First, class Second>
  void probe_keys(First first, Second second) {
    using Key = ValueOf<First>;
    const auto compare = argument<Kind::functor, Role::comparator>(thrust::less<Key>());
    if constexpr (std::is_same<Second, Absent>::value) {
      host::probe_ordering<Key>(
          *call_, lengths_[0], lengths_[0], [&](Index i) { return host::value_at(first, i); }, compare);
    } else if constexpr (is_traceable<Second>) {
      if constexpr (std::is_same<Key, ValueOf<Second>>::value) {
        const auto key_at = [&](Index i) {
          return i < lengths_[0] ? host::value_at(first, i) : host::value_at(second, i - lengths_[0]);
        };
        host::probe_ordering<Key>(*call_, lengths_[0] + lengths_[1], lengths_[0], key_at, compare);
      }
    }
  }

  // A comparator of two types need not order the elements among themselves.
  template <class First>
  void probe_search(First first) {
    constexpr bool kIsForMany = kSignature.parameters[2].kind == Kind::range;
    using Sought = typename std::conditional_t<kIsForMany, TraitsOf<Type<2>>, TraitsOf<Type<2>*>>::value_type;
    constexpr bool kHasComparator = kSignature.find(kCount, Kind::functor, Role::comparator) < kCount;
    if constexpr (std::is_same<std::remove_cv_t<Sought>, ValueOf<First>>::value ||
                  (!kHasComparator && std::is_arithmetic<Sought>::value && std::is_arithmetic<ValueOf<First>>::value)) {
      // A loop of searches would otherwise read the whole range for each.
      if (kIsForMany || !runtime::repeats_last_call(*call_, RangeEnds::of(first).element, lengths_[0]))
        probe_keys(first, Absent());
    }
  }

  template <class First>
  void probe_partition(First first) {
    const Copies<bool> flags(lengths_[0]);
    if (host::test_all(*call_, first, lengths_[0], argument<Kind::functor, Role::predicate>(), flags))
      runtime::check_partitioned(runtime::algorithm_of(*call_), &flags[0], lengths_[0]);
  }

  template <class First>
  void probe_algebra(First first) {
    auto function = argument<Kind::functor, Role::function>();
    const auto second = argument<Kind::range, Role::second_input>();
    const auto values = argument<Kind::range, Role::values>();
    const auto no_heads = [](Index /*i*/) { return false; };
    using Function = decltype(function);
    using Value = ValueOf<First>;
    if constexpr (kSignature.find(kCount, Kind::functor, Role::combiner) == kCount) {
      return;
    } else if constexpr (is_traceable<std::decay_t<decltype(values)>>) {
      auto joined = argument<Kind::functor, Role::comparator>(thrust::equal_to<Value>());
      if constexpr (std::is_invocable<decltype(joined)&, Value, Value>::value) {
        probe_operator([&](Index i) { return host::value_at(values, i); },
                       [&](Index i) {
                         return !host::call_watched(joined, host::value_at(first, i - 1), host::value_at(first, i));
                       });
      }
    } else if constexpr (is_traceable<std::decay_t<decltype(second)>>) {
      if constexpr (std::is_invocable<Function&, Value, ValueOf<std::decay_t<decltype(second)>>>::value)
        probe_operator(
            [&](Index i) { return host::call_watched(function, host::value_at(first, i), host::value_at(second, i)); },
            no_heads);
    } else if constexpr (std::is_same<Function, Absent>::value) {
      if constexpr (std::is_same<std::decay_t<decltype(values)>, Absent>::value)
        probe_operator([&](Index i) { return host::value_at(first, i); }, no_heads);
    } else if constexpr (std::is_same<std::decay_t<decltype(second)>, Absent>::value) {
      if constexpr (std::is_invocable<Function&, Value>::value)
        probe_operator([&](Index i) { return host::call_watched(function, host::value_at(first, i)); }, no_heads);
    }
  }

  template <class OperandAt, class IsHead>
  void probe_operator(const OperandAt& operand_at, const IsHead& is_head) {
    const auto combine = argument<Kind::functor, Role::combiner>();
    constexpr std::size_t kInitial = kSignature.find(kCount, Kind::initial, Role::combiner);
    if constexpr (Description::kProbe == Probe::reduction) {
      host::probe_reduction(*call_, lengths_[0], operand_at, std::get<kInitial>(arguments_), combine);
    } else if constexpr (kInitial < kCount) {
      // An exclusive scan does not use its last input.
      host::probe_scan<Type<kInitial>>(*call_, lengths_[0] - (lengths_[0] > 0), operand_at, is_head, combine);
    } else {
      host::probe_scan<std::decay_t<decltype(operand_at(0))>>(*call_, lengths_[0], operand_at, is_head, combine);
    }
  }

  std::tuple<Arguments&...> arguments_;
  HostCall* call_ = nullptr;
  Index lengths_[2] = {};
  unsigned measured_ = 0;
};

// Not inlined, so that the stack below its frame holds nothing of the program's.
template <class Description, class... Arguments>
__attribute__((noinline)) auto run(Arguments&... arguments) {
  CheckedCall<Description, Arguments...> call(__builtin_frame_address(0), arguments...);
  return call.run(std::index_sequence_for<Arguments...>());
}

}  // namespace checked::host
THRUST_NAMESPACE_END
