// Each rule for the operands of a library call, broken and kept.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <curand.h>

#include <algorithm>
#include <string>

constexpr auto N = CUBLAS_OP_N;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER;
const float one = 1, zero = 0;
cublasHandle_t h;
cudaStream_t other;
bool fixed;

template <class T = float>
T* unwritten(int count) {
  T* device;
  cudaMalloc(&device, count * sizeof(T));
  return device;
}

float* zeros(int count) {
  float* device = unwritten(count);
  cudaMemset(device, 0, count * sizeof(float));
  cudaDeviceSynchronize();
  return device;
}

template <class T>
T* on_device(std::initializer_list<T> values) {
  T* device = unwritten<T>(values.size());
  cudaMemcpy(device, values.begin(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  return device;
}

__global__ void set(float* element) {
  *element = 1;  // fault: race
}
__global__ void point(float** entry, float* at) {
  *entry = at;  // fault: race
}
__global__ void use(float* element) {
  if (*element > 1) *element = 1;  // fault: uninitialized-read
}

// A 2 x 2 product of matrices with these leading dimensions.
#define GEMM(a, lda, b, ldb, beta, c, ldc) cublasSgemm(h, N, N, 2, 2, 2, &one, a, lda, b, ldb, &beta, c, ldc)

void bounds() {
  float *a = zeros(6), *b = zeros(4), *c = zeros(8), host[4] = {};
  const int items = fixed ? 2 : 3, k = fixed ? 2 : 1 << 30;
  const long long stride = fixed ? 2 : 1LL << 62;
  GEMM(a, fixed ? 4 : 5, b, 2, zero, c, 2);  // fault: out-of-bounds
  GEMM(a, 2, b, 2, zero, c + (fixed ? 4 : 5), 2);  // fault: out-of-bounds
  cublasSaxpy(h, fixed ? 2 : 3, &one, a, -3, c, 1);  // fault: out-of-bounds
  cublasSspmv(h, kLower, fixed ? 3 : 4, &one, a, b, 1, &zero, c, 1);  // fault: out-of-bounds
  cublasSgemmStridedBatched(h, N, N, 2, 2, 2, &one, a, 2, 0, b, 2, 0, &zero, c, 2, 4, items);  // fault: out-of-bounds
  cublasSgemmStridedBatched(h, N, N, 2, 2, 2, &one, a, 2, stride, b, 2, 0, &zero, c, 2, 4, 2);  // fault: out-of-bounds
  cublasSgemm(h, N, N, 2, 2, k, &one, a, 2, b, k, &zero, c, 2);  // fault: out-of-bounds
  cublasSetVector(4, sizeof(float), host, 1, b, fixed ? 1 : 2);  // fault: out-of-bounds
  cublasSetWorkspace(h, c, fixed ? 32 : 4096);
  GEMM(a, 2, b, 2, zero, zeros(4), 2);  // fault: out-of-bounds
  cublasSetStream(h, nullptr);
}

void pointers() {
  float *a = zeros(4), *c = zeros(4), *freed = zeros(4), *device_one = on_device({one}), host[4] = {};
  cudaFree(freed);
  GEMM(fixed ? a : host, 2, a, 2, zero, c, 2);  // fault: invalid-pointer
  GEMM(a, 2, a, 2, zero, fixed ? c : nullptr, 2);  // fault: invalid-pointer
  GEMM(a, 2, fixed ? a : freed, 2, zero, c, 2);  // fault: use-after-free
  float* shifted = reinterpret_cast<float*>(reinterpret_cast<char*>(c) + (fixed ? 4 : 2));
  cublasSscal(h, 2, &one, shifted, 1);  // fault: misaligned
  cublasSscal(h, 4, fixed ? &one : device_one, c, 1);  // fault: invalid-pointer
  cublasSdot(h, 4, a, 1, a, 1, fixed ? host : c);  // fault: invalid-pointer
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
  cublasSscal(h, 4, fixed ? device_one : &one, c, 1);  // fault: invalid-pointer
  cublasSdot(h, 4, a, 1, a, 1, fixed ? c : host);  // fault: invalid-pointer
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
  float **inputs = on_device({a}), **outputs = fixed ? on_device({c}) : &c;
  cublasSgemmBatched(h, N, N, 2, 2, 2, &one, inputs, 2, inputs, 2, &zero, outputs, 2, 1);  // fault: invalid-pointer
  // What a factor of zero multiplies need not exist.
  cublasSgeam(h, N, N, 2, 2, &one, a, 2, &zero, nullptr, 2, c, 2);
}

void definedness() {
  float *a = zeros(4), *gappy = unwritten(6), *c = unwritten(4), *managed;
  cudaMemset2D(gappy, 3 * sizeof(float), 0, 2 * sizeof(float), 2);
  GEMM(gappy, fixed ? 3 : 2, a, 2, zero, c, 2);  // fault: uninitialized-read
  GEMM(a, 2, c, 2, (fixed ? zero : one), unwritten(4), 2);  // fault: uninitialized-read
  cudaMallocManaged(&managed, 4 * sizeof(float));
  if (fixed) std::fill_n(managed, 4, 0);
  GEMM(managed, 2, a, 2, zero, c, 2);  // fault: uninitialized-read

  // Only element 1 of a 2 x 2 matrix is in its lower triangle and off its diagonal.
  float* triangle = unwritten(4);
  cudaMemset(triangle + 1, 0, sizeof(float));
  const cublasDiagType_t diagonal = fixed ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  cublasStrsv(h, kLower, N, diagonal, 2, triangle, 2, c, 1);  // fault: uninitialized-read

  // A result leaves its gaps unwritten, and a copy carries unwritten elements along.
  float *out = unwritten(6), *copied = zeros(4), sum;
  GEMM(a, 2, a, 2, zero, out, 3);
  cublasSasum(h, fixed ? 2 : 3, out, 1, &sum);  // fault: uninitialized-read
  cublasScopy(h, 4, out, 1, copied, 1);
  cublasSswap(h, 4, copied, 1, c, 1);
  cublasSasum(h, 4, copied, 1, &sum);
  use<<<1, 1>>>(c + (fixed ? 3 : 2));
}

void overlaps() {
  float *a = zeros(8), *b = zeros(4), *c = zeros(8);
  // A's columns are elements 0-1 and 4-5, so C fits between them.
  GEMM(a, 4, b, 2, zero, a + (fixed ? 2 : 1), 4);  // fault: race
  cublasSaxpy(h, 4, &one, a, 2, a + (fixed ? 1 : 0), 2);  // fault: race
  cublasSswap(h, 4, a, 1, a + (fixed ? 4 : 3), 1);  // fault: race
  cublasScopy(h, 4, a, fixed ? 0 : 1, b, fixed ? 1 : 0);  // fault: race
  cublasSgemmStridedBatched(h, N, N, 2, 2, 2, &one, a, 2, 0, a, 2, 0, &zero, c, 2, 3 + fixed, 2);  // fault: race
  cublasSgeam(h, N, N, 2, 2, &one, c + (fixed ? 0 : 1), 2, &one, b, 2, c, 2);  // fault: race
  cublasStrmm(h, CUBLAS_SIDE_LEFT, kLower, N, CUBLAS_DIAG_UNIT, 2, 2, &one, b, 2, c, 3 - fixed, c, 2);  // fault: race
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
  cublasSscal(h, fixed ? 7 : 8, a + 7, a, 1);  // fault: race
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
}

void streams() {
  float *a = zeros(6), *b = zeros(4), *c = zeros(6), *scale = zeros(1);
  float **entries = on_device({b}), **outputs = on_device({c});
  set<<<1, 1, 0, other>>>(a + (fixed ? 2 : 3));
  GEMM(a, 3, b, 2, zero, c, 3);  // fault: race
  cudaDeviceSynchronize();
  GEMM(a, 3, b, 2, zero, c, 3);  // fault: race
  set<<<1, 1, 0, other>>>(c + (fixed ? 2 : 1));
  cudaDeviceSynchronize();

  // Pointer arrays and the device's scalars are read in the stream's order.
  cublasSetStream(h, fixed ? other : nullptr);
  point<<<1, 1, 0, other>>>(entries, a);
  cublasSgemmBatched(h, N, N, 2, 2, 2, &one, entries, 2, entries, 2, &zero, outputs, 2, 1);  // fault: race
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
  set<<<1, 1, 0, other>>>(scale);
  cublasSscal(h, 4, scale, b, 1);  // fault: race
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
  cublasSetStream(h, nullptr);
  cudaDeviceSynchronize();
}

void host_order() {
  float *x, sum;
  cudaMallocManaged(&x, 2 * sizeof(float));
  x[0] = x[1] = 1;
  cublasSscal(h, 2, &one, x, 1);  // fault: race
  // A result for the host waits for the stream.
  if (fixed) cublasSasum(h, 2, x, 1, &sum);
  sum = x[0];  // fault: race
  cudaDeviceSynchronize();

  // The host's scalars are read at once.
  set<<<1, 1>>>(x);
  if (fixed) cudaDeviceSynchronize();
  cublasSscal(h, 1, x, x + 1, 1);  // fault: race
  cudaDeviceSynchronize();
}

void captured() {
  float *x = zeros(4), *y = zeros(4);
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cublasSetStream(h, other);
  cudaStreamBeginCapture(other, cudaStreamCaptureModeGlobal);
  cublasSaxpy(h, 4, &one, x, 1, y, 1);  // fault: use-after-free
  cudaStreamEndCapture(other, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  if (!fixed) cudaFree(x);
  cudaGraphLaunch(executable, other);
  cublasSetStream(h, nullptr);

  // A library's node counts as a kernel, but has no parameters to give.
  cudaGraphNode_t node;
  size_t count = 1;
  cudaGraphNodeType type;
  cudaKernelNodeParams parameters;
  cudaGraphGetNodes(graph, &node, &count);
  cudaGraphNodeGetType(node, &type);
  if (type != cudaGraphNodeTypeKernel) abort();
  if (cudaGraphKernelNodeGetParams(node, &parameters) != cudaErrorInvalidDeviceFunction) abort();
  cudaGetLastError();
}

void light() {
  float *a = zeros(8), *c = zeros(8), *bias = zeros(fixed ? 4 : 2);
  cublasLtMatmulDescOpaque_t product;
  cublasLtMatrixLayoutOpaque_t tall, square;
  cublasLtMatmulDescInit(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatrixLayoutInit(&tall, CUDA_R_32F, 4, 2, 4);
  cublasLtMatrixLayoutInit(&square, CUDA_R_32F, 2, 2, 2);
  const auto lt = reinterpret_cast<cublasLtHandle_t>(h);
#define MATMUL(d) \
  cublasLtMatmul(lt, &product, &one, a, &tall, a, &square, &one, c, &tall, d, &tall, nullptr, nullptr, 0, nullptr)
  MATMUL(fixed ? c : a);  // fault: race
  const cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_BIAS;
  cublasLtMatmulDescSetAttribute(&product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
  cublasLtMatmulDescSetAttribute(&product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
  MATMUL(c);  // fault: out-of-bounds
}

void generators() {
  float *x = unwritten(4), host[4];
  curandGenerator_t for_device, for_host;
  curandCreateGenerator(&for_device, CURAND_RNG_PSEUDO_DEFAULT);
  curandCreateGeneratorHost(&for_host, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(for_device, x, fixed ? 4 : 5);  // fault: out-of-bounds
  curandGenerateUniform(for_device, fixed ? x : host, 4);  // fault: invalid-pointer
  curandGenerateUniform(for_host, fixed ? host : x, 4);  // fault: invalid-pointer
  cudaDeviceSynchronize();
  if (!fixed) curandSetStream(for_device, other);
  curandGenerateUniform(for_device, x, 4);  // fault: race
  cublasSscal(h, 4, &one, x, 1);  // fault: race
  curandGenerateNormal(for_host, host, fixed ? 4 : 3, 0, 1);  // fault: api-error
  GEMM(x, fixed ? 2 : 1, x, 2, zero, zeros(4), 2);  // fault: api-error
}

int main(int count, char** arguments) {
  fixed = count > 1 && std::string(arguments[1]) == "fixed";
  cublasCreate(&h);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  for (const auto test : {bounds, pointers, definedness, overlaps, streams, host_order, captured, light, generators}) {
    test();
    cudaDeviceSynchronize();
  }
}
