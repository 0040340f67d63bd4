// Runs of equal keys, and cub::DeviceRunLengthEncode.
#pragma once

#include <warpsan/cub/call.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

struct Runs {
  Scratch<bool> heads;
  checked::Selection firsts, lasts;
};

template <class Key, class Predicate>
Runs find_runs(Call& call, Index count, Scratch<Key> keys, Predicate joined) {
  const auto heads = checked::heads_of(call, count, keys, joined);
  const checked::Selection firsts = checked::select(call, count, heads);
  const checked::Selection lasts{call.scratch<Index>(firsts.count), firsts.count};
  runtime::list_run_ends(firsts.order.data, firsts.count, count, lasts.order.data);
  return {heads, firsts, lasts};
}

template <class Source, class Out>
void write_selected(Call& call, checked::Selection selection, Source source, Role role, Out out) {
  checked::transfer(call, selection.count, source, checked::range(role, out), selection.order);
}

inline Scratch<long long> lengths_of(Call& call, const Runs& runs) {
  const auto lengths = call.scratch<long long>(runs.firsts.count);
  for (Index run = 0; run < runs.firsts.count; ++run)
    lengths.data[run] = runs.lasts.order.data[run] + 1 - runs.firsts.order.data[run];
  return lengths;
}

template <class In, class Out, class Lengths, class Total>
void encode(Call& call, In in, Out out, Lengths lengths, Total total, long long size) {
  const Index count = call.open(size);
  const auto keys = checked::load(call, count, Role::input, in);
  const Runs runs = warpsan_checked::find_runs(call, count, keys, Equal());
  warpsan_checked::write_selected(call, runs.lasts, keys, Role::output, out);
  checked::transfer(call, runs.firsts.count, lengths_of(call, runs), checked::range(Role::second_output, lengths));
  warpsan_checked::write_total(call, total, runs.firsts.count);
}

template <class In, class Offsets, class Lengths, class Total>
void find_long_runs(Call& call, In in, Offsets offsets_out, Lengths lengths_out, Total total, long long size) {
  const Index count = call.open(size);
  const Runs runs = warpsan_checked::find_runs(call, count, checked::load(call, count, Role::input, in), Equal());
  const auto lengths = lengths_of(call, runs);
  const auto offsets = call.scratch<long long>(runs.firsts.count);
  Index kept = 0;
  for (Index run = 0; run < runs.firsts.count; ++run) {
    if (lengths.data[run] == 1) continue;
    offsets.data[kept] = runs.firsts.order.data[run];
    lengths.data[kept++] = lengths.data[run];
  }
  checked::transfer(call, kept, offsets, checked::range(Role::output, offsets_out));
  checked::transfer(call, kept, lengths, checked::range(Role::second_output, lengths_out));
  warpsan_checked::write_total(call, total, kept);
}

template <class Plain>
struct CheckedDeviceRunLengthEncode : Plain {
  template <class In, class Out, class Lengths, class Total, class Count>
  WARPSAN_CUB_FUNCTION Encode(WARPSAN_CUB_STORAGE, In in, Out out, Lengths lengths, Total total, Count count,
                              WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceRunLengthEncode, Encode, plain, encode(call, in, out, lengths, total, count), in, out,
                     lengths, total, count);
  }

  template <class In, class Offsets, class Lengths, class Total, class Count>
  WARPSAN_CUB_FUNCTION NonTrivialRuns(WARPSAN_CUB_STORAGE, In in, Offsets offsets, Lengths lengths, Total total,
                                      Count count, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceRunLengthEncode, NonTrivialRuns, plain,
                     find_long_runs(call, in, offsets, lengths, total, count), in, offsets, lengths, total, count);
  }
};

}  // namespace warpsan_checked
CUB_NAMESPACE_END
