#include "emu/libraries/blas/parameters.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpsan::libraries::blas {
namespace {

void require_size(const char* name, Index size) {
  if (size < 0) api::fail(cudaErrorInvalidValue, fmt::format("a dimension of {} is negative: {}", name, size));
}

void require_leading_dimension(const char* name, Index leading_dimension, Index rows) {
  if (leading_dimension >= std::max<Index>(rows, 1)) return;
  api::fail(cudaErrorInvalidValue,
            fmt::format("the leading dimension of {} is {}, but it must be at least 1 and at least the {} rows that "
                        "are stored. Matrices are column-major",
                        name, leading_dimension, rows));
}

bool is_lower(cublasFillMode_t fill) {
  api::require(fill <= CUBLAS_FILL_MODE_UPPER, "uplo is neither CUBLAS_FILL_MODE_LOWER nor CUBLAS_FILL_MODE_UPPER");
  return fill == CUBLAS_FILL_MODE_LOWER;
}

}  // namespace

Array strided_vector(const char* name, Data data, Index count, Index increment) {
  require_size(name, count);
  if (increment == 0) api::fail(cudaErrorInvalidValue, fmt::format("inc{} is 0", name));
  return vector_of(name, data, count, increment);
}

Array general_matrix(const char* name, Data data, Index rows, Index columns, Index leading_dimension) {
  require_size(name, std::min(rows, columns));
  require_leading_dimension(name, leading_dimension, rows);
  return matrix_of(name, data, rows, columns, leading_dimension);
}

Array operated_matrix(const char* name, Data data, cublasOperation_t operation, Index rows, Index columns,
                      Index leading_dimension) {
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  return operated(general_matrix(name, data, rows, columns, leading_dimension), operation);
}

// Element (i, j) is in row `above + i - j` of column j.
Array band_matrix(Data data, Index rows, Index columns, Index below, Index above, Index leading_dimension) {
  require_size("A", std::min({rows, columns, below, above}));
  require_leading_dimension("A", leading_dimension, below + above + 1);
  Array band = matrix_of("A", data, rows, columns, leading_dimension - 1);
  band.layout.origin = above;
  band.layout.below = below;
  band.layout.above = above;
  band.banded = true;
  return band;
}

Array full_triangle(const char* name, cublasFillMode_t fill, Index order, Data data, Index leading_dimension) {
  Array triangle = general_matrix(name, data, order, order, leading_dimension);
  (is_lower(fill) ? triangle.layout.above : triangle.layout.below) = 0;
  return triangle;
}

Array band_triangle(cublasFillMode_t fill, Index order, Index diagonals, Data data, Index leading_dimension) {
  const bool lower = is_lower(fill);
  return band_matrix(data, order, order, lower ? diagonals : 0, lower ? 0 : diagonals, leading_dimension);
}

Array packed_triangle(cublasFillMode_t fill, Index order, Data data) {
  Array triangle = full_triangle("AP", fill, order, data, std::max<Index>(order, 1));
  triangle.layout.packing = is_lower(fill) ? emu::Layout::Packing::lower : emu::Layout::Packing::upper;
  return triangle;
}

Array with_symmetry(Array triangle, Symmetry symmetry) {
  triangle.symmetry = symmetry;
  return triangle;
}

Array triangular(Array triangle, cublasOperation_t operation, cublasDiagType_t diagonal) {
  api::require(diagonal <= CUBLAS_DIAG_UNIT, "diag is not a cublasDiagType_t");
  triangle.unit_diagonal = diagonal == CUBLAS_DIAG_UNIT;
  if (triangle.unit_diagonal) (triangle.layout.above == 0 ? triangle.layout.above : triangle.layout.below) = -1;
  return operated(std::move(triangle), operation);
}

Array operated(Array matrix, cublasOperation_t operation) {
  api::require(operation <= CUBLAS_OP_C, "an operation is not CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C");
  if (operation == CUBLAS_OP_N) return matrix;
  return mirror_image(std::move(matrix), operation == CUBLAS_OP_C ? Symmetry::hermitian : Symmetry::symmetric);
}

Array mirror_image(Array matrix, Symmetry symmetry) {
  return transposed(symmetry == Symmetry::hermitian ? conjugated(std::move(matrix)) : std::move(matrix));
}

Array with_batch_stride(Array array, Index stride) {
  array.batch_stride = stride;
  return array;
}

bool is_left(cublasSideMode_t side) {
  api::require(side <= CUBLAS_SIDE_RIGHT, "side is not a cublasSideMode_t");
  return side == CUBLAS_SIDE_LEFT;
}

void submit_product(StreamCall call, Data alpha, Array left, Array right, Data beta, Array out) {
  if (out.layout.empty()) return;
  algebra::Product product{call.scalar("alpha", alpha), std::move(left), std::move(right), call.scalar("beta", beta),
                           std::move(out)};
  submit(std::move(call), std::move(product));
}

}  // namespace warpsan::libraries::blas
