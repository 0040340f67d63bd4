// The symbols that compiled code of the first release may need. The list is closed: later versions refer to theirs
// weakly.
//
// That code refers to them strongly, so without them a linker would stop at undefined symbols before anything could say
// "rebuild". Each is a weak alias of a function that says so. Where the runtime still has the name, its own definition
// takes the alias's place, and stale_code.cpp stops the old code before it makes a call. That needs a strong
// definition in an object file: an alias would keep the linker from taking one out of a static library. So Boost's
// jump_fcontext, which that code needs too, is not here.
#include "detectors/session/stale_code.h"

extern "C" {

// Only a host-only library that dlopen() loads late gets this far.
[[gnu::used, gnu::visibility("hidden")]] void warpsan_reject_caller() {
  warpsan::session::reject_code_at(__builtin_return_address(0), nullptr);
}

[[gnu::weak]] __thread const void* __warpsan_call_site;
[[gnu::weak]] __thread const void* __warpsan_current_lane;
}

asm(R"(
  .macro alias symbol
  .weak \symbol
  .set \symbol, warpsan_reject_caller
  .endm
  .macro aliases prefix, names:vararg
  .irp name, \names
  alias \prefix\name
  .endr
  .endm

  aliases __warpsan_host_, access, escape, fence, observe, openmp, publish, string
  aliases __warpsan_call_, begin, end, overrun, precondition, probing, scratch, settle
  aliases __warpsan_container_, enter, holds, leave, reach, size
  aliases __warpsan_debug_, access, binding, control, lane, line, position, stop, warp_operand, written
  aliases __warpsan_math_, add, addf, cospi, cyl_bessel_i0, cyl_bessel_i1, div, divf, double_to_float, erfcinv
  aliases __warpsan_math_, erfcx, erfinv, fma, fmaf, frexp_exponent, frexp_fraction, jn, mul, mulf, narrow
  aliases __warpsan_math_, narrow_fma, narrow_signed, narrow_unsigned, normcdf, normcdfinv, remquo_quotient
  aliases __warpsan_math_, signed_to_double, signed_to_float, sinpi, sqrt, sqrtf, unsigned_to_double
  aliases __warpsan_math_, unsigned_to_float, widen, xorwow_skip, yn
  aliases __warpsan_rt_, assert_failed, async_commit, async_copy, async_wait, atomic, bad_call, claim, exit, fence
  aliases __warpsan_rt_, free, malloc, overrun, register, shared_window, sleep, space_of, stack_overflow, trap
  aliases __warpsan_rt_, unreachable, unsupported
  aliases __warpsan_, begin_barrier, begin_grid_sync, begin_poll, load_local_origin, load_origin, missed_bounds
  aliases __warpsan_, move_origins, pool_acquire, pool_release, print, read, read_part, read_steps, read_word
  aliases __warpsan_, report_use, resolve_outside_arena, seed, store_local_origin, store_origin, write

  alias _ZN7warpsan3emu12local_memoryE
  alias _ZN7warpsan3emu16unchecked_memoryE
  alias _ZN7warpsan3emu5Block12wait_in_warpERNS0_4LaneERKNS0_4SiteE
  alias _ZN7warpsan3emu5Block15begin_lane_loopEPKv
  alias _ZN7warpsan3emu5Block18pause_in_lane_loopERNS0_4LaneEPKNS0_4SiteENS0_9LaneStateEPKvj
  alias _ZN7warpsan3emu5Block5enterEPNS0_4LaneE
  alias _ZN7warpsan3emu5Block5pauseERNS0_4LaneERKNS0_4SiteENS0_9LaneStateE
  alias _ZN7warpsan3emu5Block8convergeERNS0_4LaneERKNS0_4SiteE
  alias _ZN7warpsan3emu9no_memoryE
  alias _ZN7warpsan11thrust_shim10check_scanERKNS0_9AlgorithmERKNS0_12ScanOperandsENS0_8CallbackIJRKNS0_6TrialsEEEE
  alias _ZN7warpsan11thrust_shim10with_valueENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEERKNS0_6ValuesEm
  alias _ZN7warpsan11thrust_shim12coin_by_seedEv
  alias _ZN7warpsan11thrust_shim12declarationsEv
  alias _ZN7warpsan11thrust_shim12sort_numbersEPKvNS0_11NumberOrderEPmm
  alias _ZN7warpsan11thrust_shim13add_bit_fieldERNS0_6FieldsEx
  alias _ZN7warpsan11thrust_shim13choose_tilingEm
  alias _ZN7warpsan11thrust_shim13fill_identityEPmm
  alias _ZN7warpsan11thrust_shim13list_run_endsEPKbmPm
  alias _ZN7warpsan11thrust_shim13split_by_flagEPKbmbPm
  alias _ZN7warpsan11thrust_shim13visiting_maskEm
  alias _ZN7warpsan11thrust_shim14check_orderingERKNS0_9AlgorithmERKNS0_4KeysENS0_8CallbackIJRKNS0_11ComparisonsEEEE
  alias _ZN7warpsan11thrust_shim14refuse_captureERKNS0_9AlgorithmE
  alias _ZN7warpsan11thrust_shim15algorithm_namedEPKc
  alias _ZN7warpsan11thrust_shim15check_reductionERKNS0_9AlgorithmERKNS0_17ReductionOperandsENS0_8CallbackIJRKNS0_6TrialsEEEE
  alias _ZN7warpsan11thrust_shim15number_precedesEPKvNS0_11NumberOrderEmm
  alias _ZN7warpsan11thrust_shim15shuffle_by_seedEPmm
  alias _ZN7warpsan11thrust_shim16check_searchableERKNS0_9AlgorithmENS0_6ValuesEPKjmS4_PKmm
  alias _ZN7warpsan11thrust_shim16repeat_into_tailEPmmm
  alias _ZN7warpsan11thrust_shim16sample_positionsEmPm
  alias _ZN7warpsan11thrust_shim16select_from_runsENS0_12SetOperationEPKbmmPm
  alias _ZN7warpsan11thrust_shim17check_partitionedERKNS0_9AlgorithmEPKbm
  alias _ZN7warpsan11thrust_shim18numbers_are_sortedEPKvNS0_11NumberOrderEmm
  alias _ZN7warpsan11thrust_shim6Fields3addEPKvNS0_6ScalarE
  alias _ZN7warpsan11thrust_shim6FieldsC1ERKNS0_6ValuesEm
  alias _ZN7warpsan11thrust_shim6FieldsC2ERKNS0_6ValuesEm
  alias _ZN7warpsan11thrust_shim9add_fieldERNS0_6FieldsEPVKvNS0_6ScalarE
  alias _ZN7warpsan11thrust_shim9count_setEPKbm
  alias _ZN7warpsan11thrust_shim9find_flagEPKbmb
  alias _ZN7warpsan11thrust_shim9holds_nanEPKvNS0_6ScalarEm
  alias _ZNK7warpsan11thrust_shim6Fields11agrees_withERKS1_d
  alias _ZNK7warpsan11thrust_shim6Fields4textB5cxx11Ev
  alias _ZNK7warpsan11thrust_shim6Fields9magnitudeEv
)");
