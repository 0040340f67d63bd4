#include "emu/libraries/common/arrays.h"

#include <algorithm>
#include <utility>

namespace warpsan::libraries {

cudaDataType real_type(cudaDataType type) {
  switch (type) {
    case CUDA_C_8I: return CUDA_R_8I;
    case CUDA_C_16F: return CUDA_R_16F;
    case CUDA_C_16BF: return CUDA_R_16BF;
    case CUDA_C_32F: return CUDA_R_32F;
    case CUDA_C_64F: return CUDA_R_64F;
    default: return type;
  }
}

bool is_complex(cudaDataType type) { return real_type(type) != type; }

std::size_t size_of(cudaDataType type) {
  if (is_complex(type)) return 2 * size_of(real_type(type));
  switch (type) {
    case CUDA_R_8I:
    case CUDA_R_8U: return 1;
    case CUDA_R_16F:
    case CUDA_R_16BF: return 2;
    case CUDA_R_32F:
    case CUDA_R_32I:
    case CUDA_R_32U: return 4;
    case CUDA_R_64F:
    case CUDA_R_64I: return 8;
    default: return 0;
  }
}

Array vector_of(std::string name, Data data, Index count, Index increment) {
  count = std::max<Index>(count, 0);
  const emu::ElementOffset origin = increment < 0 ? emu::ElementOffset{1 - count} * increment : 0;
  return {std::move(name), data, {.rows = count, .row_step = increment, .origin = origin}};
}

Array matrix_of(std::string name, Data data, Index rows, Index columns, Index leading_dimension) {
  // A single column has no step, so that layouts of the same elements compare equal.
  return {
      std::move(name), data, {.rows = rows, .columns = columns, .column_step = columns > 1 ? leading_dimension : 0}};
}

Array constant(double value) {
  const auto copy = std::make_shared<double>(value);
  return {.data = copy.get(), .host_copy = copy};
}

Array transposed(Array array) {
  array.transposed = !array.transposed;
  return array;
}

Array conjugated(Array array) {
  array.conjugated = !array.conjugated;
  return array;
}

Array element_of(Array vector, Index index) {
  vector.layout.origin += index * vector.layout.row_step;
  vector.layout.rows = 1;
  return vector;
}

}  // namespace warpsan::libraries
