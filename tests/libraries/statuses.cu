// What cuBLAS, cuBLASLt and cuRAND answer to arguments that are odd or wrong. statuses.out is a GPU's output.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <curand.h>

#include <cstdio>
#include <string>

// cuBLAS prints complaints of its own, which the recording leaves out by their lack of this mark.
#define SHOW(...) std::printf("> %s: %d\n", #__VA_ARGS__, static_cast<int>(__VA_ARGS__))

constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr auto kFloat = CUDA_R_32F, kHalf = CUDA_R_16F;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER;
constexpr auto kAny = CUBLAS_GEMM_DEFAULT;
float *a, *b, *c, one = 1, host[64];

void handles(cublasHandle_t h) {
  cublasMath_t math;
  cublasPointerMode_t mode;
  cudaStream_t stream;
  SHOW(cublasSetStream(nullptr, nullptr));
  SHOW(cublasDestroy(nullptr));
  SHOW(cublasGetStream(h, &stream) + (stream != nullptr));
  SHOW(cublasGetPointerMode(h, &mode) + mode);
  SHOW(cublasSetPointerMode(h, cublasPointerMode_t(2)));
  SHOW(cublasSetMathMode(h, cublasMath_t(9)));
  SHOW(cublasSetMathMode(h,
                         cublasMath_t(CUBLAS_TF32_TENSOR_OP_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)));
  SHOW((cublasGetMathMode(h, &math), math));
  SHOW(cublasGetMathMode(h, nullptr));
  SHOW(cublasSetSmCountTarget(h, -1));
  SHOW(cublasSetWorkspace(h, a + 1, 256));
  cublasSetStream(h, nullptr);  // back to its own workspace
  for (const int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15}) {
    std::printf("> %s: %s\n", cublasGetStatusName(cublasStatus_t(status)),
                cublasGetStatusString(cublasStatus_t(status)));
  }
}

void routines(cublasHandle_t h) {
  SHOW(cublasSgemm(nullptr, N, N, 2, 2, 2, &one, a, 2, b, 2, &one, c, 2));
  SHOW(cublasSgemm(h, N, N, -1, 2, 2, &one, a, 2, b, 2, &one, c, 2));
  SHOW(cublasSgemm(h, N, N, 4, 2, 2, &one, a, 2, b, 2, &one, c, 4));
  SHOW(cublasSgemm(h, T, N, 4, 2, 2, &one, a, 2, b, 2, &one, c, 4));
  SHOW(cublasSgemm(h, T, N, 4, 2, 2, &one, a, 2, b, 2, &one, c, 2));
  SHOW(cublasSgemm(h, N, T, 2, 4, 2, &one, a, 2, b, 2, &one, c, 2));
  SHOW(cublasSgemm(h, N, N, 0, 2, 2, &one, nullptr, 1, nullptr, 2, &one, nullptr, 1));
  SHOW(cublasSgemm(h, N, N, 0, 2, 2, &one, a, 0, b, 2, &one, c, 0));
  SHOW(cublasSgemm(h, N, N, 2, 2, 0, &one, a, 2, b, 0, &one, c, 2));
  SHOW(cublasSgemm(h, N, N, 2, 2, 2, nullptr, a, 2, b, 2, &one, c, 2));
  SHOW(cublasSgemm(h, CUBLAS_OP_CONJG, N, 2, 2, 2, &one, a, 2, b, 2, &one, c, 2));
  SHOW(cublasSgemmStridedBatched(h, N, N, 2, 2, 2, &one, a, 2, 4, b, 2, 4, &one, c, 2, 4, -1));
  SHOW(cublasSgemmStridedBatched(h, N, N, 2, 2, 2, &one, a, 2, 4, b, 2, 4, &one, c, 2, 4, 0));
  SHOW(cublasGemmEx(h, N, N, 2, 2, 2, &one, a, kFloat, 2, b, kHalf, 2, &one, c, kFloat, 2, CUBLAS_COMPUTE_32F, kAny));
  SHOW(cublasGemmEx(h, N, N, 2, 2, 2, &one, a, kFloat, 2, b, kFloat, 2, &one, c, kHalf, 2, CUBLAS_COMPUTE_32F, kAny));
  SHOW(cublasGemmEx(h, N, N, 2, 2, 2, &one, a, kFloat, 2, b, kFloat, 2, &one, c, kFloat, 2, CUBLAS_COMPUTE_16F, kAny));
  SHOW(cublasGemmEx(h, N, N, 2, 2, 2, &one, a, kHalf, 2, b, kHalf, 2, &one, c, kHalf, 2, CUBLAS_COMPUTE_32F_FAST_TF32,
                    kAny));
  SHOW(cublasGemmEx(h, T, N, 2, 2, 2, &one, a, CUDA_R_8I, 2, b, CUDA_R_8I, 2, &one, c, CUDA_R_32I, 2,
                    CUBLAS_COMPUTE_32I, kAny));
  SHOW(cublasSgemv(h, N, 2, 2, &one, a, 2, b, 0, &one, c, 1));
  SHOW(cublasSger(h, 2, 2, &one, a, 0, b, 1, c, 2));
  SHOW(cublasSgemv(h, T, 4, 2, &one, a, 2, b, 1, &one, c, 1));
  SHOW(cublasSgbmv(h, N, 4, 4, 1, 1, &one, a, 2, b, 1, &one, c, 1));
  SHOW(cublasSsymv(h, CUBLAS_FILL_MODE_FULL, 2, &one, a, 2, b, 1, &one, c, 1));
  SHOW(cublasStrsm(h, CUBLAS_SIDE_RIGHT, kLower, N, CUBLAS_DIAG_UNIT, 2, 4, &one, a, 2, b, 2));
  SHOW(cublasSgeam(h, T, N, 2, 2, &one, c, 2, &one, b, 2, c, 2));
  SHOW(cublasSgeam(h, N, N, 2, 2, &one, a, 2, &one, c, 4, c, 2));
  SHOW(cublasSaxpy(h, -1, &one, a, 1, b, 1));
  SHOW(cublasSaxpy(h, 2, &one, a, 0, b, 1));
  SHOW(cublasSscal(h, 2, &one, a, -1));
  SHOW(cublasDotEx(h, 2, a, kFloat, 1, b, kHalf, 1, host, kFloat, kFloat));
  SHOW(cublasSetVector(2, 4, host, 0, a, 1));
  SHOW(cublasSetVector(0, 4, host, 1, a, 1));
  SHOW(cublasSetMatrix(-1, 2, 4, host, 2, a, 2));
  SHOW(cublasSetMatrix(4, 2, 4, host, 2, a, 4));
  SHOW(cudaGetLastError());
}

void light() {
  cublasLtHandle_t h;
  cublasLtMatmulDesc_t product;
  cublasLtMatrixLayout_t square, tall;
  cublasLtCreate(&h);
  cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, kFloat);
  cublasLtMatrixLayoutCreate(&square, kFloat, 4, 4, 4);
  cublasLtMatrixLayoutCreate(&tall, kFloat, 8, 4, 8);
  int value = 0;
  size_t size = 0;
  SHOW(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &size, sizeof size));
  SHOW(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &value, sizeof value));
  SHOW(cublasLtMatrixLayoutSetAttribute(square, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &value, sizeof value));
  SHOW((cublasLtMatrixLayoutGetAttribute(tall, CUBLASLT_MATRIX_LAYOUT_LD, nullptr, 0, &size), size));
  SHOW(
      (cublasLtMatrixLayoutGetAttribute(tall, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &value, sizeof value, &size), value));
  SHOW((cublasLtMatmulDescGetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &value, sizeof value, nullptr), value));
  SHOW(cublasLtMatmulDescDestroy(nullptr));

  const float zero = 0;
  const auto multiply = [&](cublasLtMatrixLayout_t left, const float* beta, float* addend,
                            cublasLtMatrixLayout_t its_layout) {
    return cublasLtMatmul(h, product, &one, a, left, b, square, beta, addend, its_layout, c, square, nullptr, nullptr,
                          0, nullptr);
  };
  SHOW(multiply(square, &one, c, square));
  SHOW(multiply(tall, &one, c, square));
  SHOW(multiply(nullptr, &one, c, square));
  SHOW(multiply(square, &zero, nullptr, square));
  value = CUBLASLT_EPILOGUE_BIAS;
  cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &value, sizeof value);
  SHOW(multiply(square, &one, c, square));

  // A bias that the epilogue has no use for.
  value = CUBLASLT_EPILOGUE_RELU;
  cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &value, sizeof value);
  cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &a, sizeof a);
  SHOW(multiply(square, &one, c, square));
  cublasLtMatmulPreference_t preference;
  cublasLtMatmulHeuristicResult_t best;
  cublasLtMatmulPreferenceCreate(&preference);
  SHOW(cublasLtMatmulAlgoGetHeuristic(h, product, square, square, square, square, preference, 1, &best, &value));
}

void generators() {
  curandGenerator_t g, philox;
  SHOW(curandCreateGenerator(&g, curandRngType_t(55)));
  SHOW(curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT));
  SHOW(curandCreateGenerator(&philox, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  SHOW(curandGenerateUniform(nullptr, a, 2));
  SHOW(curandGenerateUniform(g, a, 0));
  SHOW(curandGenerateNormal(g, a, 3, 0, 1));
  SHOW(curandGenerateNormal(philox, a, 3, 0, 1));
  SHOW(curandGenerateLongLong(g, reinterpret_cast<unsigned long long*>(a), 2));
  SHOW(curandGeneratePoisson(g, reinterpret_cast<unsigned*>(a), 2, -1));
  SHOW(curandSetQuasiRandomGeneratorDimensions(g, 2));
  SHOW(curandSetGeneratorOrdering(g, CURAND_ORDERING_QUASI_DEFAULT));
  SHOW(curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_DYNAMIC));
  SHOW(curandSetGeneratorOrdering(philox, CURAND_ORDERING_PSEUDO_SEEDED));
  SHOW(curandDestroyGenerator(g));
}

void lacking(cublasHandle_t h, const std::string& name) {
  curandGenerator_t g;
  if (name == "Stpttr") cublasStpttr(h, kLower, 1, a, b, 1);                 // lacks: Stpttr
  if (name == "Sobol") curandCreateGenerator(&g, CURAND_RNG_QUASI_SOBOL32);  // lacks: Sobol
}

int main(int count, char** arguments) {
  for (float** each : {&a, &b, &c}) {
    cudaMalloc(each, sizeof host);
    cudaMemset(*each, 0, sizeof host);
  }
  cublasHandle_t h;
  cublasCreate(&h);
  if (count > 1) lacking(h, arguments[1]);
  handles(h);
  routines(h);
  generators();
  light();
  SHOW(cudaDeviceSynchronize());
}
