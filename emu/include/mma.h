// Warp matrix operations (nvcuda::wmma).
//
// CUDA leaves open which lane holds which elements. An accumulator here has the layout of current GPUs, because some
// programs rely on it. Each lane's A and B fragments hold the whole rows and columns that its accumulator elements
// need, so that a product exchanges nothing between lanes.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#ifdef __CUDA__
#include <type_traits>

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace details {

template <class T>
using Storage = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;

constexpr bool is_shape(int m, int n, int k) {
  return (m * n == 256 && m >= 8 && n >= 8 && k == 16) || (m == 16 && n == 16 && k == 8) ||
         (m == 8 && n == 8 && (k == 4 || k == 32 || k == 128));
}

// In each 8 by 8 tile of the result, a lane has one row and two adjacent columns.
__device__ inline int own_row(int index) { return 8 * index + warpsan::device::lane() / 4; }
__device__ inline int own_column(int index) { return index / 2 * 8 + warpsan::device::lane() % 4 * 2 + index % 2; }

struct Position {
  int row, column;
};

// Which of a lane's rows and columns an accumulator element lies in.
template <int m>
constexpr Position accumulator_slot(int element) {
  return {element / 2 % (m / 8), element / 2 / (m / 8) * 2 + element % 2};
}

template <class Use, int m, int k>
__device__ size_t offset_of(int element, unsigned stride, bool by_rows) {
  Position at{};
  if constexpr (std::is_same_v<Use, matrix_a>) {
    at = {own_row(element / k), element % k};
  } else if constexpr (std::is_same_v<Use, matrix_b>) {
    at = {element % k, own_column(element / k)};
  } else {
    const Position slot = accumulator_slot<m>(element);
    at = {own_row(slot.row), own_column(slot.column)};
  }
  return by_rows ? size_t{stride} * at.row + at.column : size_t{stride} * at.column + at.row;
}

// A matrix in memory starts at a multiple of 32 bytes, and each of its lines (rows or columns) at one of 16. Tiles
// whose lines have only 16 bytes lie side by side in CUDA's own samples, so those may start at a multiple of 16 too.
__device__ inline void require_alignment(const void* matrix, size_t stride_bytes, size_t line_bytes) {
  __warpsan_require(matrix, line_bytes >= 32 ? 32 : 16, warpsan::Window::generic);
  __warpsan_require(static_cast<const char*>(matrix) + stride_bytes, 16, warpsan::Window::generic);
}

template <class Use, int m, int n, int k, class T>
__device__ void require_alignment(const T* matrix, unsigned stride, bool by_rows) {
  const int rows = std::is_same_v<Use, matrix_b> ? k : m, columns = std::is_same_v<Use, matrix_a> ? k : n;
  require_alignment(matrix, stride * sizeof(T), (by_rows ? columns : rows) * sizeof(T));
}

// The whole warp must make each call. A vote checks that, and orders no memory.
__device__ inline void converge() { __ballot_sync(~0U, 1); }

// An operand, in the type that sums are kept in. The hardware ignores the bits of a float that tf32 lacks.
__device__ inline float widen(float tf32) { return __uint_as_float(__float_as_uint(tf32) & ~0x1fffU); }
__device__ inline float widen(__half value) { return __half2float(value); }
__device__ inline float widen(__nv_bfloat16 value) { return __bfloat162float(value); }
__device__ inline double widen(double value) { return value; }
__device__ inline long long widen(int value) { return value; }

}  // namespace details

template <class Use, int m, int n, int k, class T, class Layout = void>
struct fragment {
  static_assert(details::is_shape(m, n, k), "no such matrix shape");
  using element_type = T;
  using storage_element_type = details::Storage<T>;
  enum : int {
    num_elements = std::is_same_v<Use, matrix_a>   ? m / 8 * k
                   : std::is_same_v<Use, matrix_b> ? n / 4 * k
                                                   : m * n / 32,
    num_storage_elements = num_elements
  };
  storage_element_type x[num_elements];
};

template <class Use, int m, int n, int k, class T, class Layout>
__device__ void fill_fragment(fragment<Use, m, n, k, T, Layout>& part, const details::Storage<T>& value) {
  for (auto& element : part.x) element = value;
}

template <class Use, int m, int n, int k, class T, class Layout>
__device__ void load_matrix_sync(fragment<Use, m, n, k, T, Layout>& part, const details::Storage<T>* matrix,
                                 unsigned stride,
                                 layout_t layout = std::is_same_v<Layout, col_major> ? mem_col_major : mem_row_major) {
  details::converge();
  details::require_alignment<Use, m, n, k>(matrix, stride, layout == mem_row_major);
  for (int i = 0; i < part.num_elements; ++i)
    part.x[i] = matrix[details::offset_of<Use, m, k>(i, stride, layout == mem_row_major)];
}

template <int m, int n, int k, class T>
__device__ void store_matrix_sync(T* matrix, const fragment<accumulator, m, n, k, T>& part, unsigned stride,
                                  layout_t layout) {
  details::converge();
  details::require_alignment<accumulator, m, n, k>(matrix, stride, layout == mem_row_major);
  for (int i = 0; i < part.num_elements; ++i)
    matrix[details::offset_of<accumulator, m, k>(i, stride, layout == mem_row_major)] = part.x[i];
}

// d = a * b + c
template <int m, int n, int k, class D, class T, class LayoutA, class LayoutB, class C>
__device__ void mma_sync(fragment<accumulator, m, n, k, D>& d, const fragment<matrix_a, m, n, k, T, LayoutA>& a,
                         const fragment<matrix_b, m, n, k, T, LayoutB>& b, const fragment<accumulator, m, n, k, C>& c,
                         bool saturate = false) {
  details::converge();
  using Sum = decltype(details::widen(a.x[0]));
  Sum rows[m / 8 * k], columns[n / 4 * k];
  for (int i = 0; i < m / 8 * k; ++i) rows[i] = details::widen(a.x[i]);
  for (int i = 0; i < n / 4 * k; ++i) columns[i] = details::widen(b.x[i]);

  for (int i = 0; i < m * n / 32; ++i) {
    const details::Position slot = details::accumulator_slot<m>(i);
    Sum sum;
    if constexpr (std::is_same_v<C, __half>) {
      sum = __half2float(c.x[i]);
    } else {
      sum = c.x[i];
    }
    for (int j = 0; j < k; ++j) sum += rows[slot.row * k + j] * columns[slot.column * k + j];

    if constexpr (std::is_same_v<D, __half>) {
      d.x[i] = __float2half(sum);
    } else if constexpr (std::is_same_v<D, int>) {
      d.x[i] = static_cast<int>(saturate ? llmax(llmin(sum, INT_MAX), INT_MIN) : sum);
    } else {
      d.x[i] = sum;
    }
  }
}

// Rounds to nearest, with ties away from zero.
__device__ inline float __float_to_tf32(float value) {
  return warpsan::device::select(__builtin_isfinite(value),
                                 details::widen(__uint_as_float(__float_as_uint(value) + 0x1000)), value);
}

}  // namespace wmma
}  // namespace nvcuda

#include <warpsan/narrow/packed_matrices.h>
#endif
