// The preconditions of a call on the host. Its functors are asked in rehearsals, on copies of its own data.
#pragma once

#include <warpsan/thrust/fields.h>
#include <warpsan/thrust/host_ranges.h>

#include <memory>

THRUST_NAMESPACE_BEGIN
namespace checked::host {

// A rehearsal may be abandoned at any point, so its values must need no destructor.
template <class T, class = void>
constexpr bool is_probeable = false;
template <class T>
constexpr bool is_probeable<T, std::enable_if_t<std::is_object<T>::value>> =
    std::is_trivially_destructible<T>::value && std::is_copy_constructible<T>::value;

// Room for values that are constructed one by one.
template <class T>
class Copies {
 public:
  explicit Copies(Index count) : data_(std::allocator<T>().allocate(count + 1)), count_(count) {}
  Copies(const Copies&) = delete;
  Copies& operator=(const Copies&) = delete;
  ~Copies() { std::allocator<T>().deallocate(data_, count_ + 1); }

  template <class From>
  void set(Index i, From&& value) const {
    ::new (static_cast<void*>(data_ + i)) T(static_cast<From&&>(value));
  }
  T& operator[](Index i) const { return data_[i]; }
  runtime::Values values() const { return checked::values_of(Scratch<T>{data_}); }

 private:
  T* data_;
  Index count_;
};

// key_at(i) gives a key. Those from `split` on are a second input's.
template <class Key, class KeyAt, class Compare>
void probe_ordering(HostCall& call, Index count, Index split, const KeyAt& key_at, Compare compare) {
  if constexpr (is_probeable<Key> && std::is_invocable_r<bool, Compare&, Key&, Key&>::value) {
    const runtime::Algorithm& algorithm = runtime::algorithm_of(call);
    if (std::is_integral<Key>::value && orders_numbers<Key, Compare> && (algorithm.terms & runtime::kSorted) == 0)
      return;
    const Copies<Key> keys(count);
    const auto copy_keys = [&] {
      for (Index i = 0; i < count; ++i) keys.set(i, key_at(i));
    };
    if (!host::rehearse(call, copy_keys)) return;
    auto answer = [&](const runtime::Comparisons& asked) {
      host::rehearse(call, [&] {
        const auto before = [&](Key a, Key b) { return static_cast<bool>(host::call_watched(compare, a, b)); };
        const auto key = [&](Index k) { return keys[asked.order != nullptr ? asked.order[k] : k]; };
        for (Index k = 0; k < asked.count; ++k) {
          std::uint64_t found = runtime::Comparisons::kAnswered;
          for (unsigned p = 0; p < runtime::Comparisons::kFirstPivot + asked.pivot_count; ++p) {
            const Key partner = p >= runtime::Comparisons::kFirstPivot
                                    ? keys[asked.pivots[p - runtime::Comparisons::kFirstPivot]]
                                    : key(k + p < asked.count ? k + p : k);
            found |= std::uint64_t{before(key(k), partner)} << 2 * p | std::uint64_t{before(partner, key(k))}
                                                                           << (2 * p + 1);
          }
          asked.answers[k] = found;
        }
      });
    };
    runtime::check_ordering(algorithm, {keys.values(), count, split, number_order<Key, Compare>(), nullptr},
                            runtime::Callback<const runtime::Comparisons&>(&answer));
  }
}

// Gives `flags` what the predicate says of each element. Returns false if that cannot be found out.
template <class Iterator, class Predicate>
bool test_all(HostCall& call, Iterator first, Index count, Predicate predicate, const Copies<bool>& flags) {
  if constexpr (is_traceable<Iterator>) {
    if constexpr (is_probeable<ValueOf<Iterator>> && std::is_invocable<Predicate&, ValueOf<Iterator>&>::value) {
      return host::rehearse(call, [&] {
        for (Index i = 0; i < count; ++i) {
          auto value = host::value_at(first, i);
          flags.set(i, static_cast<bool>(host::call_watched(predicate, value)));
        }
      });
    }
  }
  return false;
}

// The host folds from the left, so its operator may take an element that is no Total. That says nothing of an algebra.
template <class Total, class Value, class Combine>
constexpr bool has_algebra() {
  if constexpr (is_probeable<Total> && !is_known_lawful<Total, Combine> &&
                (std::is_same<Total, Value>::value ||
                 (std::is_arithmetic<Total>::value && std::is_arithmetic<Value>::value)))
    return std::is_invocable_r<Total, Combine&, Total&, Total&>::value;
  return false;
}

template <class Total, class Combine>
void answer(HostCall& call, const runtime::Trials& asked, const Copies<Total>& operands, Combine& combine) {
  using runtime::Trial;
  host::rehearse(call, [&] {
    for (Index t = 0; t < asked.count; ++t) {
      Trial& trial = asked.trials[t];
      Total* results = static_cast<Total*>(asked.results) + t * Trial::result_count;
      const auto compute = [&](Trial::Result result, Total left, Total right) {
        ::new (static_cast<void*>(results + result)) Total(host::call_watched(combine, left, right));
      };
      compute(Trial::ab, operands[trial.a], operands[trial.b]);
      if (trial.swap) compute(Trial::ba, operands[trial.b], operands[trial.a]);
      if (trial.c != Trial::kNoOperand) {
        compute(Trial::bc, operands[trial.b], operands[trial.c]);
        compute(Trial::ab_c, results[Trial::ab], operands[trial.c]);
        compute(Trial::a_bc, operands[trial.a], results[Trial::bc]);
      }
      trial.answered = true;
    }
  });
}

// operand_at(i) gives what the algorithm combines at position i.
template <class OperandAt, class Total, class Combine>
void probe_reduction(HostCall& call, Index count, const OperandAt& operand_at, const Total& initial, Combine combine) {
  if constexpr (has_algebra<Total, std::decay_t<decltype(operand_at(0))>, Combine>()) {
    Index sampled[runtime::kSampleSize];
    const Index sample_count = runtime::sample_positions(count, sampled);
    const Copies<Total> operands(1 + sample_count);
    operands.set(0, initial);
    const auto sample = [&] {
      for (Index k = 0; k < sample_count; ++k) operands.set(1 + k, operand_at(sampled[k]));
    };
    if (!host::rehearse(call, sample)) return;
    auto combine_on_host = [&](const runtime::Trials& asked) { host::answer(call, asked, operands, combine); };
    runtime::check_reduction(runtime::algorithm_of(call), {operands.values(), 0, sampled, sample_count},
                             runtime::Callback<const runtime::Trials&>(&combine_on_host));
  }
}

// is_head(i) says whether a segment starts at position i, which is not 0.
template <class Total, class OperandAt, class IsHead, class Combine>
void probe_scan(HostCall& call, Index count, const OperandAt& operand_at, const IsHead& is_head, Combine combine) {
  if constexpr (has_algebra<Total, std::decay_t<decltype(operand_at(0))>, Combine>()) {
    const Copies<Total> operands(count);
    const Copies<bool> heads(count);
    const auto copy = [&] {
      for (Index i = 0; i < count; ++i) {
        operands.set(i, operand_at(i));
        heads.set(i, i == 0 || is_head(i));
      }
    };
    if (!host::rehearse(call, copy)) return;
    auto combine_on_host = [&](const runtime::Trials& asked) { host::answer(call, asked, operands, combine); };
    runtime::check_scan(runtime::algorithm_of(call), {operands.values(), count, &heads[0], false},
                        runtime::Callback<const runtime::Trials&>(&combine_on_host));
  }
}

}  // namespace checked::host
THRUST_NAMESPACE_END
