// cuRAND's device interface: the distributions, over any generator.
#pragma once

#include <curand.h>
#include <math.h>
#include <warpsan/random/generators.h>

#include <type_traits>

namespace warpsan {
namespace random {

template <class State>
WARPSAN_HOST_DEVICE double uniform_of_two_words(State* state) {
  const unsigned long long low = curand(state), high = curand(state);
  return static_cast<double>(low ^ high << 21) * 0x1p-53 + 0x1p-54;
}

// Returns the spare value if there is one, and otherwise the first of a new pair.
template <class T, class MakePair>
WARPSAN_HOST_DEVICE T next_of_pair(int& has_spare, T& spare, MakePair make_pair) {
  has_spare = !has_spare;
  if (!has_spare) return spare;
  const auto pair = make_pair();
  spare = pair.y;
  return pair.x;
}

}  // namespace random
}  // namespace warpsan

// Uniform values lie in (0, 1].
template <class State>
WARPSAN_HOST_DEVICE float curand_uniform(State* state) {
  return static_cast<float>(curand(state)) * 0x1p-32F + 0x1p-33F;
}

template <class State>
WARPSAN_HOST_DEVICE double curand_uniform_double(State* state) {
  if (std::is_same<State, curandStatePhilox4_32_10>::value) return curand(state) * 0x1p-32 + 0x1p-32;
  return warpsan::random::uniform_of_two_words(state);
}

template <class State>
WARPSAN_HOST_DEVICE float2 curand_normal2(State* state) {
  const float radius = sqrtf(-2 * logf(curand_uniform(state)));
  const float angle = 6.2831855F * curand_uniform(state);
  return {radius * sinf(angle), radius * cosf(angle)};
}

template <class State>
WARPSAN_HOST_DEVICE double2 curand_normal2_double(State* state) {
  const double radius = sqrt(-2 * log(warpsan::random::uniform_of_two_words(state)));
  const double half_turns = 2 * warpsan::random::uniform_of_two_words(state);
  return {radius * __warpsan_math_sinpi(half_turns), radius * __warpsan_math_cospi(half_turns)};
}

template <class State>
WARPSAN_HOST_DEVICE float curand_normal(State* state) {
  return warpsan::random::next_of_pair(state->boxmuller_flag, state->boxmuller_extra,
                                       [state] { return curand_normal2(state); });
}

template <class State>
WARPSAN_HOST_DEVICE double curand_normal_double(State* state) {
  return warpsan::random::next_of_pair(state->boxmuller_flag_double, state->boxmuller_extra_double,
                                       [state] { return curand_normal2_double(state); });
}

#define WARPSAN_LOG_NORMAL(T, suffix, f)                                                   \
  template <class State>                                                                   \
  WARPSAN_HOST_DEVICE T curand_log_normal##suffix(State* state, T mean, T deviation) {     \
    return exp##f(mean + deviation * curand_normal##suffix(state));                        \
  }                                                                                        \
  template <class State>                                                                   \
  WARPSAN_HOST_DEVICE T##2 curand_log_normal2##suffix(State* state, T mean, T deviation) { \
    const T##2 pair = curand_normal2##suffix(state);                                       \
    return {exp##f(mean + deviation * pair.x), exp##f(mean + deviation * pair.y)};         \
  }
WARPSAN_LOG_NORMAL(float, , f)
WARPSAN_LOG_NORMAL(double, _double, )
#undef WARPSAN_LOG_NORMAL

// Knuth's product of uniform values, taken in pieces small enough for a float. A large mean is nearly normal.
// The distribution is cuRAND's, but the values are the same only for means below 64.
template <class State>
WARPSAN_HOST_DEVICE unsigned curand_poisson(State* state, double mean) {
  constexpr double normal_from = 4000, piece = 64;
  if (mean > normal_from) return static_cast<unsigned>(round(mean + sqrt(mean) * curand_normal_double(state)));
  unsigned count = 0;
  for (; mean > 0; mean -= piece) {
    float product = expf(static_cast<float>(fmin(mean, piece)));
    while ((product *= curand_uniform(state)) > 1) ++count;
  }
  return count;
}

// Philox makes four words at a time, and has these too.
WARPSAN_HOST_DEVICE float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  return {curand_uniform(state), curand_uniform(state), curand_uniform(state), curand_uniform(state)};
}

WARPSAN_HOST_DEVICE double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  return {warpsan::random::uniform_of_two_words(state), warpsan::random::uniform_of_two_words(state)};
}

WARPSAN_HOST_DEVICE float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const float2 first = curand_normal2(state), second = curand_normal2(state);
  return {first.x, first.y, second.x, second.y};
}

WARPSAN_HOST_DEVICE float4 curand_log_normal4(curandStatePhilox4_32_10* state, float mean, float deviation) {
  const float2 first = curand_log_normal2(state, mean, deviation), second = curand_log_normal2(state, mean, deviation);
  return {first.x, first.y, second.x, second.y};
}

WARPSAN_HOST_DEVICE uint4 curand_poisson4(curandStatePhilox4_32_10* state, double mean) {
  return {curand_poisson(state, mean), curand_poisson(state, mean), curand_poisson(state, mean),
          curand_poisson(state, mean)};
}
