// Reductions and scans in scratch memory, and the probes of their operators.
#pragma once

#include <thrust/version.h>
#include <warpsan/thrust/fields.h>
#include <warpsan/thrust/functors.h>
#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// The type in which values are accumulated onto an initial value.
#if THRUST_VERSION < 200000
template <class Initial, class Combine, class Source>
using TotalOf = Initial;
#else
template <class Initial, class Combine, class Source>
using TotalOf = typename ResultOf<Combine, Initial&, typename SourceValue<Source>::type&>::type;
#endif

template <class Total, class Combine>
void answer(Call& call, const runtime::Trials& asked, Scratch<Total> operands, Combine combine) {
  using runtime::Trial;
  const Scratch<Trial> trials{asked.trials};
  const Scratch<Total> results{static_cast<Total*>(asked.results)};
  const auto body = [=] __device__(Index t) mutable {
    const Trial trial = trials[t];
    const Index base = t * Trial::result_count;
    const unsigned steps = trial.c == Trial::kNoOperand ? Trial::bc : Trial::result_count;
    // One call of the operator serves all steps, so that it is compiled once and rounds alike in each.
#pragma nounroll
    for (unsigned step = 0; step < steps; ++step) {
      if (step == Trial::ba && !trial.swap) continue;
      Total left = step == Trial::ab_c                      ? results[base + Trial::ab]
                   : step == Trial::ba || step == Trial::bc ? operands[trial.b]
                                                            : operands[trial.a];
      Total right = step == Trial::a_bc ? results[base + Trial::bc]
                    : step == Trial::ab ? operands[trial.b]
                    : step == Trial::ba ? operands[trial.a]
                                        : operands[trial.c];
      results.write(base + step, 0, combine(left, right));
    }
    trials[t].answered = true;
  };
  call.probe([&] { call.each(asked.count, body, Trial::result_count); });
}

// Writes the reduction of `initial` and the source's values to sink[0], as an Initial.
template <class Source, class Initial, class Combine, class Sink>
void fold(Call& call, Index count, Source source, Initial initial, Combine combine, Sink sink) {
  using Total = TotalOf<Initial, Combine, Source>;
  constexpr bool probed = !is_known_lawful<Total, Combine>;
  // Short serial stretches under a tree keep the rounding error as small as a GPU's.
  const Tiles tiles(count, 32);
  const bool reorders = call.has(runtime::kCommutative) && !call.has(runtime::kImplied);
  const Visit positions{count, reorders ? runtime::visiting_mask(count) : 0};
  const auto operands = call.scratch<Total>(1 + tiles.count + runtime::kSampleSize);
  const auto partials = operands.from(1);

  runtime::ReductionOperands probe{};
  if constexpr (probed) {
    if (call.has(runtime::kAssociative)) {
      const auto sampled = call.scratch<Index>(runtime::kSampleSize);
      probe = {checked::values_of(operands), tiles.count, sampled.data, runtime::sample_positions(count, sampled.data)};
      call.probe([&] { checked::transfer(call, probe.sample_count, source, partials.from(tiles.count), sampled); });
    }
  }

  const auto fold_tile = [=] __device__(Source & values, Index tile) mutable {
#pragma nounroll
    for (Index k = tiles.begin(tile); k < tiles.end(tile); ++k) {
      auto&& value = values.read(positions[k]);
      if (k == tiles.begin(tile)) {
        partials.write(tile, 0, value);
      } else {
        Total operand(value);
        tag(Role::combiner, k);
        partials[tile] = combine(partials[tile], operand);
      }
    }
  };
  const auto start = [=] __device__(Index tile) {
    return positions.mask != 0 ? 0 : tile == tiles.count ? count : tiles.begin(tile);
  };
  call.each(tiles.count, checked::reading(source, start, fold_tile), tiles.tiling.size);
  call.each(1, [=] __device__(Index) mutable {
    tag(Role::combiner, 0);
    for (Index stride = 1; stride < tiles.count; stride *= 2) {
#pragma nounroll
      for (Index i = 0; i + stride < tiles.count; i += 2 * stride) {
        partials[i] = combine(partials[i], partials[i + stride]);
      }
    }
    operands.write(0, 0, initial);
    Total total = operands[0];
    if (tiles.count > 0) total = combine(total, partials[0]);
    sink.write(0, 0, static_cast<Initial>(total));
  });

  if constexpr (probed) {
    auto combine_on_device = [&](const runtime::Trials& asked) { checked::answer(call, asked, operands, combine); };
    runtime::check_reduction(call.algorithm(), probe, runtime::Callback<const runtime::Trials&>(&combine_on_device));
  }
}

template <class Source, class Initial, class Combine>
Initial fold_to_host(Call& call, Index count, Source source, Initial initial, Combine combine) {
  const auto result = call.scratch<Initial>(1);
  if (count > 0) checked::fold(call, count, source, initial, combine, result);
  call.await_result();
  return count > 0 ? *result.data : initial;
}

// Replaces each total by the combination of its segment up to itself. Without `heads` there is one segment.
template <class Total, class Combine>
void scan_in_place(Call& call, Index count, Scratch<Total> totals, Scratch<bool> heads, bool seeded, Combine combine) {
  if constexpr (!is_known_lawful<Total, Combine>) {
    auto combine_on_device = [&](const runtime::Trials& asked) { checked::answer(call, asked, totals, combine); };
    runtime::check_scan(call.algorithm(), {checked::values_of(totals), count, heads.data, seeded},
                        runtime::Callback<const runtime::Trials&>(&combine_on_device));
  }

  // Each tile is scanned alone. Then the ends of the tiles are chained, and each is carried into the next tile.
  enum class Phase { within, chain, carry };
  const Tiles tiles(count, 1024);
  const auto unbroken = call.scratch<Index>(tiles.count);  // how many of a tile's totals continue the tile before
  const auto run = [&](Phase phase, Index items) {
    const auto body = [=] __device__(Index item) mutable {
      const auto accumulate = [&](Index from, Index into) { totals[into] = combine(totals[from], totals[into]); };
      const auto is_head = [&](Index i) { return i == 0 || (heads.data != nullptr && heads[i]); };
      const Index begin = tiles.begin(item);
      const Index end = tiles.end(item);
      tag(Role::combiner, begin);
      if (phase == Phase::within) {
        Index first_head = end;
#pragma nounroll
        for (Index i = begin; i < end; ++i) {
          if (is_head(i)) {
            if (first_head == end) first_head = i;
          } else if (i > begin) {
            accumulate(i - 1, i);
          }
        }
        unbroken[item] = first_head - begin;
      } else if (phase == Phase::chain) {
#pragma nounroll
        for (Index tile = 1; tile < tiles.count; ++tile) {
          if (tiles.begin(tile) + unbroken[tile] == tiles.end(tile))
            accumulate(tiles.begin(tile) - 1, tiles.end(tile) - 1);
        }
      } else {
        // The chain has dealt with the last total.
        const Index last = begin + unbroken[item] < end ? begin + unbroken[item] : end - 1;
#pragma nounroll
        for (Index i = begin; i < last; ++i) accumulate(begin - 1, i);
      }
    };
    call.each(items, body, tiles.tiling.size);
  };
  run(Phase::within, tiles.count);
  if (tiles.count < 2) return;
  run(Phase::chain, 1);
  run(Phase::carry, tiles.count);
}

template <class Total, class Out>
Out store_totals(Call& call, Index count, Scratch<Total> totals, Out result) {
  checked::transfer(call, count, totals, checked::range(Role::output, result));
  return checked::advanced(result, count);
}

template <class Source, class Combine>
auto inclusive_totals(Call& call, Index count, Source source, Scratch<bool> heads, Combine combine) {
  const auto totals = call.scratch<typename SourceValue<Source>::type>(count);
  checked::transfer(call, count, source, totals);
  checked::scan_in_place(call, count, totals, heads, false, combine);
  return totals;
}

template <class Source, class Initial, class Combine>
auto inclusive_totals_from(Call& call, Index count, Source source, Initial initial, Combine combine) {
  const auto totals = call.scratch<TotalOf<Initial, Combine, Source>>(count + 1);
  checked::transfer(call, 1, Constant<Initial>{initial}, totals);
  checked::transfer(call, count, source, totals.from(1));
  checked::scan_in_place(call, count + 1, totals, {}, true, combine);
  return totals.from(1);
}

template <class Source, class Initial, class Combine>
auto exclusive_totals(Call& call, Index count, Source source, Scratch<bool> heads, Initial initial, Combine combine) {
  const auto totals = call.scratch<Initial>(count);
  const auto shift = [=] __device__(Source & values, Index i) mutable {
    const auto is_head = [&](Index k) { return k == 0 || k == count || (heads.data != nullptr && heads[k]); };
    if (is_head(i)) totals.write(i, i, initial);
    // The last value of a segment is read and dropped: programs often leave it unwritten. It has a read of its own,
    // so that nothing can take it for used.
    if (is_head(i + 1)) {
      values.read(i);
    } else {
      totals.write(i + 1, i, values.read(i));
    }
  };
  call.each(count, checked::reading(source, SamePosition(), shift));
  checked::scan_in_place(call, count, totals, heads, true, combine);
  return totals;
}

}  // namespace checked
THRUST_NAMESPACE_END
