// cuRAND's device generators. XORWOW and Philox give the same bits as on a GPU.
#pragma once

#include <vector_types.h>
#include <warpsan/device/common.h>
#include <warpsan/math_calls.h>

// Box-Muller makes normal values in pairs, so every state has room for the spare one.
#define WARPSAN_SPARE_NORMALS \
  int boxmuller_flag;         \
  int boxmuller_flag_double;  \
  float boxmuller_extra;      \
  double boxmuller_extra_double

// Marsaglia, "Xorshift RNGs" (2003).
struct curandStateXORWOW {
  unsigned d, v[5];
  WARPSAN_SPARE_NORMALS;
};

// Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).
struct curandStatePhilox4_32_10 {
  uint4 ctr;
  uint4 output;
  uint2 key;
  unsigned STATE;  // the next word of `output`
  WARPSAN_SPARE_NORMALS;
};

using curandStateXORWOW_t = curandStateXORWOW;
using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;

namespace warpsan {
namespace random {

constexpr unsigned xorwow_counter_step = 362437;

WARPSAN_HOST_DEVICE void skip(curandStateXORWOW* state, unsigned long long sequences, unsigned long long steps) {
  const curandStateXORWOW from = *state;
  for (unsigned word = 0; word < 5; ++word) {
    state->v[word] =
        __warpsan_math_xorwow_skip(from.v[0], from.v[1], from.v[2], from.v[3], from.v[4], sequences, steps, word);
  }
  state->d += xorwow_counter_step * static_cast<unsigned>(steps);
}

WARPSAN_HOST_DEVICE uint4 philox(uint4 block, uint2 key) {
  for (int round = 0; round < 10; ++round) {
    const unsigned long long first = 0xd2511f53ULL * block.x, second = 0xcd9e8d57ULL * block.z;
    block = {static_cast<unsigned>(second >> 32) ^ block.y ^ key.x, static_cast<unsigned>(second),
             static_cast<unsigned>(first >> 32) ^ block.w ^ key.y, static_cast<unsigned>(first)};
    key = {key.x + 0x9e3779b9, key.y + 0xbb67ae85};
  }
  return block;
}

// The counter's upper half is the subsequence, and its lower half counts blocks of four words.
WARPSAN_HOST_DEVICE void skip(curandStatePhilox4_32_10* state, unsigned long long sequences, unsigned long long steps) {
  const unsigned word = state->STATE + steps % 4;
  const unsigned __int128 counter = __builtin_bit_cast(unsigned __int128, state->ctr) +
                                    (static_cast<unsigned __int128>(sequences) << 64) + steps / 4 + word / 4;
  state->STATE = word % 4;
  state->ctr = __builtin_bit_cast(uint4, counter);
  state->output = philox(state->ctr, state->key);
}

}  // namespace random
}  // namespace warpsan

WARPSAN_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                                     curandStateXORWOW* state) {
  const unsigned low = (static_cast<unsigned>(seed) ^ 0xaad26b49) * 1099087573U;
  const unsigned high = (static_cast<unsigned>(seed >> 32) ^ 0xf7dcefdd) * 2591861531U;
  curandStateXORWOW seeded{6615241 + low + high,
                           {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
                           0,
                           0,
                           0,
                           0};
  warpsan::random::skip(&seeded, sequence, offset);
  *state = seeded;
}

WARPSAN_HOST_DEVICE unsigned curand(curandStateXORWOW* state) {
  const unsigned oldest = state->v[0] ^ state->v[0] >> 2, newest = state->v[4];
  const unsigned next = newest ^ newest << 4 ^ oldest ^ oldest << 1;
  state->v[0] = state->v[1];
  state->v[1] = state->v[2];
  state->v[2] = state->v[3];
  state->v[3] = newest;
  state->v[4] = next;
  return next + (state->d += warpsan::random::xorwow_counter_step);
}

WARPSAN_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                                     curandStatePhilox4_32_10* state) {
  curandStatePhilox4_32_10 seeded{};
  seeded.key = {static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32)};
  warpsan::random::skip(&seeded, sequence, offset);
  *state = seeded;
}

WARPSAN_HOST_DEVICE unsigned curand(curandStatePhilox4_32_10* state) {
  const uint4 block = state->output;
  const unsigned word = state->STATE;
  if (word == 3) {
    warpsan::random::skip(state, 0, 1);
    return block.w;
  }
  state->STATE = word + 1;
  return word == 0 ? block.x : word == 1 ? block.y : block.z;
}

WARPSAN_HOST_DEVICE uint4 curand4(curandStatePhilox4_32_10* state) {
  return {curand(state), curand(state), curand(state), curand(state)};
}

template <class State>
WARPSAN_HOST_DEVICE auto skipahead(unsigned long long steps, State* state)
    -> decltype(warpsan::random::skip(state, 0, 0)) {
  warpsan::random::skip(state, 0, steps);
}

template <class State>
WARPSAN_HOST_DEVICE void skipahead_sequence(unsigned long long sequences, State* state) {
  warpsan::random::skip(state, sequences, 0);
}

#ifdef __CUDA__
// A program that only mentions the other generators still builds, and one that uses them is told.
#define WARPSAN_MISSING_GENERATOR(name)                                                                         \
  struct curandState##name {                                                                                    \
    WARPSAN_SPARE_NORMALS;                                                                                      \
  };                                                                                                            \
  using curandState##name##_t = curandState##name;                                                              \
  WARPSAN_DEVICE unsigned curand(curandState##name*) { __warpsan_unsupported("cuRAND's " #name " generator"); } \
  template <class First, class Second>                                                                          \
  WARPSAN_DEVICE void curand_init(First, Second, curandState##name* state) {                                    \
    curand(state);                                                                                              \
  }                                                                                                             \
  template <class First, class Second, class Third>                                                             \
  WARPSAN_DEVICE void curand_init(First, Second, Third, curandState##name* state) {                             \
    curand(state);                                                                                              \
  }
WARPSAN_MISSING_GENERATOR(MRG32k3a)
WARPSAN_MISSING_GENERATOR(Mtgp32)
WARPSAN_MISSING_GENERATOR(Sobol32)
WARPSAN_MISSING_GENERATOR(Sobol64)
WARPSAN_MISSING_GENERATOR(ScrambledSobol32)
WARPSAN_MISSING_GENERATOR(ScrambledSobol64)
#undef WARPSAN_MISSING_GENERATOR
#endif

#undef WARPSAN_SPARE_NORMALS
