// Turns BLAS's conventions for describing an operand into an Array. Each function fails as cuBLAS does if an argument
// is invalid, with CUBLAS_STATUS_INVALID_VALUE.
#pragma once

#include "emu/libraries/algebra/algebra.h"
#include "emu/libraries/blas/handle.h"

namespace warpsan::libraries::blas {

using Symmetry = Array::Symmetry;

// Unlike level 1, the other levels refuse a negative count and an increment of 0.
Array strided_vector(const char* name, Data data, Index count, Index increment);

Array general_matrix(const char* name, Data data, Index rows, Index columns, Index leading_dimension);
// The matrix has these rows and columns once `operation` has been applied to it.
Array operated_matrix(const char* name, Data data, cublasOperation_t operation, Index rows, Index columns,
                      Index leading_dimension);
// `below` and `above` count diagonals. Each diagonal is a row of the storage.
Array band_matrix(Data data, Index rows, Index columns, Index below, Index above, Index leading_dimension);

// The three ways to store one triangle of a square matrix.
Array full_triangle(const char* name, cublasFillMode_t fill, Index order, Data data, Index leading_dimension);
Array band_triangle(cublasFillMode_t fill, Index order, Index diagonals, Data data, Index leading_dimension);
Array packed_triangle(cublasFillMode_t fill, Index order, Data data);

// What a stored triangle stands for.
Array with_symmetry(Array triangle, Symmetry symmetry);
Array triangular(Array triangle, cublasOperation_t operation, cublasDiagType_t diagonal);

Array operated(Array matrix, cublasOperation_t operation);
// The transpose, which for a Hermitian matrix is the conjugate one.
Array mirror_image(Array matrix, Symmetry symmetry);
Array with_batch_stride(Array array, Index stride);
bool is_left(cublasSideMode_t side);

// Queues a form that has one output.
template <class Form>
void submit(StreamCall call, Form form) {
  call.add_output(form.out);
  call.submit(algebra::body_of(std::move(form)));
}

// Queues out = alpha * left * right + beta * out.
void submit_product(StreamCall call, Data alpha, Array left, Array right, Data beta, Array out);

}  // namespace warpsan::libraries::blas
