// The part of <mma.h> for elements of four bits and of one (nvcuda::wmma::experimental).
//
// A row of A, or a column of B, is four 32-bit words. As on a GPU, lane i holds word i % 4 of row or column i / 4.
#pragma once

namespace nvcuda {
namespace wmma {

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision

enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

namespace details {

template <class T, class Word, int k>
struct PackedFragment {
  using element_type = T;
  using storage_element_type = Word;
  enum : int { num_elements = k / 4, num_storage_elements = 1 };
  Word x[1];
};

// Adds to `c` what `dot` makes of each pair of words from a row of A and a column of B.
template <int k, class Word, class Dot>
__device__ void multiply_packed(fragment<accumulator, 8, 8, k, int>& d, Word a, Word b,
                                const fragment<accumulator, 8, 8, k, int>& c, bool saturate, Dot dot) {
  for (int i = 0; i < 2; ++i) {
    long long sum = c.x[i];
    for (int word = 0; word < 4; ++word) {
      const Word of_row = __shfl_sync(~0U, a, own_row(0) * 4 + word);
      sum += dot(of_row, __shfl_sync(~0U, b, own_column(i) * 4 + word));
    }
    d.x[i] = static_cast<int>(saturate ? llmax(llmin(sum, INT_MAX), INT_MIN) : sum);
  }
}

// The shift extends the sign if the word has one.
template <class Word>
__device__ int nibble_of(Word word, int index) {
  return static_cast<Word>(static_cast<unsigned>(word) << 4 * index) >> 28;
}

}  // namespace details

#define WARPSAN_PACKED(T, Word, k)                                                                                 \
  template <class Use, class Layout>                                                                               \
  struct fragment<Use, 8, 8, k, experimental::precision::T, Layout>                                                \
      : details::PackedFragment<experimental::precision::T, Word, k> {                                             \
    static_assert(std::is_same_v<Layout, std::conditional_t<std::is_same_v<Use, matrix_a>, row_major, col_major>>, \
                  "with packed elements, A is row-major and B is column-major");                                   \
  };                                                                                                               \
  template <class Use, class Layout>                                                                               \
  __device__ void fill_fragment(fragment<Use, 8, 8, k, experimental::precision::T, Layout>& part, Word value) {    \
    constexpr unsigned mask = (1U << 128 / k) - 1;                                                                 \
    part.x[0] = (value & mask) * (~0U / mask);                                                                     \
  }                                                                                                                \
  template <class Use, class Layout>                                                                               \
  __device__ void load_matrix_sync(fragment<Use, 8, 8, k, experimental::precision::T, Layout>& part,               \
                                   const void* matrix, unsigned stride) {                                          \
    details::converge();                                                                                           \
    details::require_alignment(matrix, size_t{stride} * 16 / k, 16);                                               \
    part.x[0] = static_cast<const Word*>(                                                                          \
        matrix)[size_t{stride} / (k / 4) * details::own_row(0) + warpsan::device::lane() % 4];                     \
  }
WARPSAN_PACKED(u4, unsigned, 32)
WARPSAN_PACKED(s4, int, 32)
WARPSAN_PACKED(b1, unsigned, 128)
#undef WARPSAN_PACKED

template <class T>
__device__ void mma_sync(fragment<accumulator, 8, 8, 32, int>& d, const fragment<matrix_a, 8, 8, 32, T, row_major>& a,
                         const fragment<matrix_b, 8, 8, 32, T, col_major>& b,
                         const fragment<accumulator, 8, 8, 32, int>& c, bool saturate = false) {
  details::multiply_packed(d, a.x[0], b.x[0], c, saturate, [](auto left, auto right) {
    int sum = 0;
    for (int i = 0; i < 8; ++i) sum += details::nibble_of(left, i) * details::nibble_of(right, i);
    return sum;
  });
}

__device__ inline void bmma_sync(fragment<accumulator, 8, 8, 128, int>& d,
                                 const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major>& a,
                                 const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major>& b,
                                 const fragment<accumulator, 8, 8, 128, int>& c,
                                 experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                                 experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  details::multiply_packed(d, a.x[0], b.x[0], c, false, [=](unsigned left, unsigned right) {
    return __popc(operation == experimental::bmmaBitOpXOR ? left ^ right : left & right);
  });
}

}  // namespace wmma
}  // namespace nvcuda
