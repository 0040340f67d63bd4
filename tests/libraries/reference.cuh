// Matrices with plain loops for their arithmetic, and their images in device memory, in any element type.
#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

using Value = std::complex<double>;

// The type that the case being run uses, and the line of its latest call.
inline cudaDataType type = CUDA_R_32F;
inline int line = 0;
inline int failures = 0;

inline bool is_complex(cudaDataType of = type) { return of == CUDA_C_32F || of == CUDA_C_64F; }
inline cudaDataType real_type() { return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type; }

inline void expect(bool holds, const char* what) {
  if (!holds && ++failures <= 40) std::printf("line %d, type %d: %s\n", line, type, what);
}

#define CHECK(call) (line = __LINE__, ::expect((call) == 0, "the call failed"))

struct Matrix {
  int rows, columns;
  std::vector<Value> values;

  Matrix(int rows, int columns, const std::function<Value(int, int)>& element) : rows(rows), columns(columns) {
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < rows; ++i) values.push_back(element(i, j));
    }
  }
  Matrix(Value scalar) : rows(1), columns(1), values{scalar} {}
  Value operator()(int i, int j = 0) const { return values[j * rows + i]; }
};

// Small integers, so that sums and products are exact in every type.
inline Matrix sample(int rows, int columns = 1) {
  static unsigned state = 1;
  const auto next = [] { return static_cast<int>((state = state * 1103515245 + 12345) >> 16) % 7 - 3.0; };
  return {rows, columns, [&](int, int) { return Value{next(), is_complex() ? next() : 0}; }};
}

inline Matrix operator+(const Matrix& a, const Matrix& b) {
  return {a.rows, a.columns, [&](int i, int j) { return a(i, j) + b(i, j); }};
}

inline Matrix operator*(Value factor, const Matrix& a) {
  return {a.rows, a.columns, [&](int i, int j) { return factor * a(i, j); }};
}

inline Matrix operator*(const Matrix& a, const Matrix& b) {
  return {a.rows, b.columns, [&](int i, int j) {
            Value sum = 0;
            for (int k = 0; k < a.columns; ++k) sum += a(i, k) * b(k, j);
            return sum;
          }};
}

// Each operation is its own inverse.
inline Matrix op(cublasOperation_t operation, const Matrix& a) {
  if (operation == CUBLAS_OP_N) return a;
  return {a.columns, a.rows, [&](int i, int j) { return operation == CUBLAS_OP_C ? std::conj(a(j, i)) : a(j, i); }};
}

// Calls `visit` with a value of the type of an element's real part.
template <class Visit>
void with_part(cudaDataType of, Visit visit) {
  switch (of) {
    case CUDA_R_8I: return visit(static_cast<signed char>(0));
    case CUDA_R_8U: return visit(static_cast<unsigned char>(0));
    case CUDA_R_32I: return visit(0);
    case CUDA_R_16F: return visit(__half());
    case CUDA_R_16BF: return visit(__nv_bfloat16());
    case CUDA_R_32F:
    case CUDA_C_32F: return visit(0.0F);
    default: return visit(0.0);
  }
}

inline std::vector<char> encode(cudaDataType of, const std::vector<Value>& values) {
  std::vector<char> bytes;
  with_part(of, [&](auto part) {
    const int parts = is_complex(of) ? 2 : 1;
    bytes.resize(values.size() * parts * sizeof part);
    for (size_t i = 0; i < values.size() * parts; ++i) {
      part = static_cast<decltype(part)>(i % parts == 0 ? values[i / parts].real() : values[i / parts].imag());
      std::memcpy(&bytes[i * sizeof part], &part, sizeof part);
    }
  });
  return bytes;
}

inline Value decode(cudaDataType of, const std::vector<char>& bytes, size_t index) {
  Value value;
  with_part(of, [&](auto part) {
    const auto* parts = reinterpret_cast<const decltype(part)*>(bytes.data());
    const auto at = [&](size_t i) {
      return sizeof part == 8 ? static_cast<double>(parts[i]) : static_cast<float>(parts[i]);
    };
    value = is_complex(of) ? Value(at(2 * index), at(2 * index + 1)) : at(index);
  });
  return value;
}

inline bool is_near(Value got, Value want, cudaDataType of) {
  const double tolerance = of == CUDA_R_16BF ? 1e-2 : of == CUDA_R_16F ? 2e-3 : 1e-4;
  return std::abs(got - want) <= tolerance * (1 + std::abs(want));
}

// Values in host memory. It converts to a pointer to any type, so that one line can call each form of a routine.
struct Scalar {
  Scalar(const Matrix& values, cudaDataType of = type) : of(of), bytes(encode(of, values.values)) {}
  Scalar(Value value, cudaDataType of = type) : Scalar(Matrix(value), of) {}
  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(const_cast<char*>(bytes.data()));
  }
  Value operator[](int index) const { return decode(of, bytes, index); }
  void expect(Value want) const { ::expect(is_near((*this)[0], want, of), "a scalar is wrong"); }

  cudaDataType of;
  std::vector<char> bytes;
};

// The index of element (i, j), or -1 if it is not stored.
using Placement = std::function<int(int, int)>;

inline Placement columns_of(int leading_dimension) {
  return [=](int i, int j) { return j * leading_dimension + i; };
}

// A matrix in an allocation that ends with its last element. The gaps hold a value that would spoil any result.
class Device {
 public:
  Device(const Matrix& matrix, Placement placement, cudaDataType of = type) : of_(of), placement_(placement) {
    const std::vector<char> bytes = encode(of_, image_of(matrix));
    bytes_ = bytes.size();
    cudaMalloc(&data_, bytes_);
    cudaMemcpy(data_, bytes.data(), bytes_, cudaMemcpyHostToDevice);
  }
  Device(const Matrix& matrix, int leading_dimension, cudaDataType of = type)
      : Device(matrix, columns_of(leading_dimension), of) {}
  Device(const Device&) = delete;
  ~Device() { cudaFree(data_); }

  template <class T>
  operator T*() const {
    return static_cast<T*>(data_);
  }

  // The gaps must be as they were.
  void expect(const Matrix& want) const {
    std::vector<char> bytes(bytes_);
    cudaMemcpy(bytes.data(), data_, bytes_, cudaMemcpyDeviceToHost);
    const std::vector<Value> image = image_of(want);
    bool same = true;
    for (size_t i = 0; i < image.size(); ++i) same &= is_near(decode(of_, bytes, i), image[i], of_);
    ::expect(same, "a matrix is wrong");
  }

 private:
  std::vector<Value> image_of(const Matrix& matrix) const {
    std::vector<Value> image;
    for (int j = 0; j < matrix.columns; ++j) {
      for (int i = 0; i < matrix.rows; ++i) {
        const int index = placement_(i, j);
        if (index >= static_cast<int>(image.size())) image.resize(index + 1, 101);
        if (index >= 0) image[index] = matrix(i, j);
      }
    }
    return image;
  }

  cudaDataType of_;
  Placement placement_;
  void* data_ = nullptr;
  size_t bytes_ = 0;
};

// An array of pointers in device memory.
class Pointers {
 public:
  Pointers(const Device& first, const Device& second) {
    void* const both[] = {first, second};
    cudaMalloc(&data_, sizeof both);
    cudaMemcpy(data_, both, sizeof both, cudaMemcpyHostToDevice);
  }
  Pointers(const Pointers&) = delete;
  ~Pointers() { cudaFree(data_); }

  template <class T>
  operator T*() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_ = nullptr;
};

// Two matrices side by side, as a strided batch holds them.
inline Matrix beside(const Matrix& a, const Matrix& b) {
  return {a.rows, 2 * a.columns, [&](int i, int j) { return j < a.columns ? a(i, j) : b(i, j - a.columns); }};
}
