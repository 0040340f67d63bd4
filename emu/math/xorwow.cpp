// Skipping ahead in the XORWOW generator. One step is a linear map on its 160 bits, so 2^n steps are that map's matrix
// squared n times.
#include <warpsan/math_calls.h>

#include <array>
#include <bit>
#include <cstddef>
#include <vector>

namespace {

constexpr std::size_t words = 5;
constexpr std::size_t sequence_log2 = 67;

using State = std::array<unsigned, words>;
// The image of each single bit.
using Matrix = std::array<State, words * 32>;

State step(const State& v) {
  const unsigned oldest = v[0] ^ (v[0] >> 2);
  return {v[1], v[2], v[3], v[4], v[4] ^ (v[4] << 4) ^ oldest ^ (oldest << 1)};
}

State transformed(const Matrix& matrix, const State& state) {
  State result{};
  for (std::size_t word = 0; word < words; ++word) {
    for (unsigned bits = state[word]; bits != 0; bits &= bits - 1) {
      const State& image = matrix[(word * 32) + std::countr_zero(bits)];
      for (std::size_t i = 0; i < words; ++i) result[i] ^= image[i];
    }
  }
  return result;
}

std::vector<Matrix> make_powers() {
  std::vector<Matrix> powers(sequence_log2 + 64);
  for (std::size_t bit = 0; bit < words * 32; ++bit) {
    State unit{};
    unit[bit / 32] = 1U << (bit % 32);
    powers[0][bit] = step(unit);
  }
  for (std::size_t n = 1; n < powers.size(); ++n) {
    for (std::size_t bit = 0; bit < words * 32; ++bit) powers[n][bit] = transformed(powers[n - 1], powers[n - 1][bit]);
  }
  return powers;
}

// Advances by `count` times 2^log2_unit steps.
State skipped(State state, unsigned long long count, std::size_t log2_unit) {
  static const std::vector<Matrix> powers = make_powers();
  for (; count != 0; count &= count - 1) state = transformed(powers[log2_unit + std::countr_zero(count)], state);
  return state;
}

}  // namespace

unsigned __warpsan_math_xorwow_skip(unsigned v0, unsigned v1, unsigned v2, unsigned v3, unsigned v4,
                                    unsigned long long sequences, unsigned long long steps, unsigned word) {
  return skipped(skipped({v0, v1, v2, v3, v4}, sequences, sequence_log2), steps, 0)[word];
}
