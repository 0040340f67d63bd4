// The routines whose types are arguments, and cuBLASLt, against plain loops.
#include "reference.cuh"

cublasHandle_t handle;
cublasLtHandle_t light;

// A GPU has kernels for all of these types only if the sizes are well aligned.
constexpr int m = 16, n = 8, k = 16, ld = 32;
constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr auto kAlgorithm = CUBLAS_GEMM_DEFAULT;
constexpr auto kFloat = CUDA_R_32F, kHalf = CUDA_R_16F, kBfloat = CUDA_R_16BF;

struct Types {
  cublasComputeType_t compute;
  cudaDataType scale, input, output;
};

void gemm_ex(const Types& types) {
  const auto [compute, scale, input, output] = types;
  type = output;
  const Matrix a = sample(m, k), b = sample(k, n), c = sample(m, n), want = 2.0 * (a * b) + -1.0 * c;
  const Scalar alpha(2, scale), beta(-1, scale);
  const Device da(op(T, a), ld, input), db(b, ld, input), dc(c, ld), first(c, ld), second(0.0 * c, ld),
      both(beside(c, 0.0 * c), ld);
  CHECK(cublasGemmEx(handle, T, N, m, n, k, alpha, da, input, ld, db, input, ld, beta, dc, output, ld, compute,
                     kAlgorithm));
  dc.expect(want);
  CHECK(cublasGemmBatchedEx(handle, T, N, m, n, k, alpha, Pointers(da, da), input, ld, Pointers(db, db), input, ld,
                            beta, Pointers(first, second), output, ld, 2, compute, kAlgorithm));
  first.expect(want);
  second.expect(want + c);
  CHECK(cublasGemmStridedBatchedEx(handle, T, N, m, n, k, alpha, da, input, ld, 0, db, input, ld, 0, beta, both, output,
                                   ld, ld * n, 2, compute, kAlgorithm));
  both.expect(beside(want, want + c));
}

void narrow_forms() {
  type = kHalf;
  const Matrix a = sample(m, k), b = sample(k, n), x = sample(k), y = sample(k);
  const Device da(a, ld), db(b, ld), dc(sample(m, n), ld), wide(sample(m, n), ld, kFloat), dx(x, k), dy(y, k);
  CHECK(cublasHgemm(handle, N, N, m, n, k, Scalar(2), da, ld, db, ld, Scalar(0), dc, ld));
  CHECK(cublasHgemmStridedBatched(handle, N, N, m, n, k, Scalar(-1), da, ld, 0, db, ld, 0, Scalar(1), dc, ld, 0, 1));
  dc.expect(a * b);
  const Scalar one(1, kFloat), two(2, kFloat), zero(0, kFloat), result(0);
  CHECK(cublasSgemmEx(handle, N, N, m, n, k, one, da, kHalf, ld, db, kHalf, ld, zero, wide, kFloat, ld));
  // The compute type as CUDA 10 spelt it.
  CHECK(cublasGemmEx(handle, N, N, m, n, k, one, da, kHalf, ld, db, kHalf, ld, one, wide, kFloat, ld, kFloat,
                     kAlgorithm));
  wide.expect(2.0 * (a * b));
  const Device column(sample(m), m, kFloat);
  CHECK(cublasHSSgemvStridedBatched(handle, N, m, k, two, da, ld, 0, dx, 1, 0, zero, column, 1, 0, 1));
  column.expect(2.0 * (a * x));

  CHECK(cublasDotEx(handle, k, dx, kHalf, 1, dy, kHalf, 1, result, kHalf, kFloat));
  result.expect((op(T, x) * y)(0));
  CHECK(cublasNrm2Ex(handle, k, dx, kHalf, 1, result, kHalf, kFloat));
  result.expect(std::sqrt((op(T, x) * x)(0)));
  CHECK(cublasAxpyEx(handle, k, two, kFloat, dx, kHalf, 1, dy, kHalf, 1, kFloat));
  CHECK(cublasScalEx(handle, k, two, kFloat, dy, kHalf, 1, kFloat));
  CHECK(cublasRotEx(handle, k, dx, kHalf, 1, dy, kHalf, 1, Scalar(0), Scalar(1), kHalf, kFloat));
  dx.expect(4.0 * x + 2.0 * y);
  dy.expect(-1.0 * x);
}

struct Layout {
  Layout(int rows, int columns, cudaDataType of = type) { cublasLtMatrixLayoutCreate(&layout, of, rows, columns, ld); }
  Layout(const Layout&) = delete;
  ~Layout() { cublasLtMatrixLayoutDestroy(layout); }
  template <class Attribute>
  void set(cublasLtMatrixLayoutAttribute_t which, Attribute value) const {
    CHECK(cublasLtMatrixLayoutSetAttribute(layout, which, &value, sizeof value));
  }
  operator cublasLtMatrixLayout_t() const { return layout; }
  cublasLtMatrixLayout_t layout;
};

// D = 2 * A * B - C, before the epilogue. A and B are quarters, so that GELU is tried where it bends.
struct Product {
  Matrix a = 0.25 * sample(m, k), b = 0.25 * sample(k, n), c = sample(m, n), linear = 2.0 * (a * b) + -1.0 * c;
  Layout a_layout{m, k}, b_layout{k, n}, c_layout{m, n};
  cublasLtMatmulDescOpaque_t descriptor;

  Product() { CHECK(cublasLtMatmulDescInit(&descriptor, CUBLAS_COMPUTE_32F, kFloat)); }

  template <class Attribute>
  void set(cublasLtMatmulDescAttributes_t which, Attribute value) {
    CHECK(cublasLtMatmulDescSetAttribute(&descriptor, which, &value, sizeof value));
  }

  cublasStatus_t run(const void* alpha, const Device& da, const Device& db, const void* beta, const Device& dc,
                     const Device& dd) {
    constexpr size_t kWorkspace = 1 << 20;
    void* workspace;
    cudaMalloc(&workspace, kWorkspace);
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &kWorkspace,
                                         sizeof kWorkspace);
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(light, &descriptor, a_layout, b_layout, c_layout, c_layout,
                                                           preference, 1, &best, &found);
    if (found == 1) {
      status = cublasLtMatmul(light, &descriptor, alpha, da, a_layout, db, b_layout, beta, dc, c_layout, dd, c_layout,
                              &best.algo, workspace, kWorkspace, nullptr);
    }
    cublasLtMatmulPreferenceDestroy(preference);
    cudaFree(workspace);
    return status;
  }

  void expect(int at, cublasLtEpilogue_t epilogue, const Matrix& want, const void* bias = nullptr) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
    const Device dd(0.0 * c, ld);
    const cublasStatus_t status =
        run(Scalar(2, kFloat), Device(a, ld), Device(b, ld), Scalar(-1, kFloat), Device(c, ld), dd);
    line = at;
    ::expect(status == CUBLAS_STATUS_SUCCESS, cublasLtGetStatusName(status));
    dd.expect(want);
  }
};

Matrix map(const Matrix& a, const std::function<double(double)>& function) {
  return {a.rows, a.columns, [&](int i, int j) { return function(a(i, j).real()); }};
}
Matrix times(const Matrix& a, const Matrix& b) {
  return {a.rows, a.columns, [&](int i, int j) { return a(i, j) * b(i, j); }};
}
Matrix ones(int rows, int columns) {
  return {rows, columns, [](int, int) { return 1; }};
}
double relu(double x) { return std::fmax(x, 0); }
double gelu(double x) { return 0.5 * x * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }
double gelu_slope(double x) { return (gelu(x + 1e-6) - gelu(x - 1e-6)) / 2e-6; }

void epilogues() {
  Product product;
  // No sum is 0, where ReLU's mask could say either.
  const Matrix bias = sample(m) + 0.0625 * ones(m, 1), plain = product.linear, biased = plain + bias * ones(1, n);
  const Device dbias(bias, m), sums(sample(m), m), column_sums(sample(n), n), saved(plain, ld);
  product.expect(__LINE__, CUBLASLT_EPILOGUE_DEFAULT, plain);
  product.expect(__LINE__, CUBLASLT_EPILOGUE_BIAS, biased, dbias);
  product.expect(__LINE__, CUBLASLT_EPILOGUE_RELU, map(plain, relu));
  product.expect(__LINE__, CUBLASLT_EPILOGUE_RELU_BIAS, map(biased, relu), dbias);
  product.expect(__LINE__, CUBLASLT_EPILOGUE_GELU, map(plain, gelu));
  product.expect(__LINE__, CUBLASLT_EPILOGUE_GELU_BIAS, map(biased, gelu), dbias);

  product.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, static_cast<void*>(saved));
  product.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t{ld});
  product.expect(__LINE__, CUBLASLT_EPILOGUE_GELU_AUX, map(plain, gelu));
  saved.expect(plain);
  product.expect(__LINE__, CUBLASLT_EPILOGUE_GELU_AUX_BIAS, map(biased, gelu), dbias);
  saved.expect(biased);
  const Matrix through_gelu = times(plain, map(biased, gelu_slope));
  product.expect(__LINE__, CUBLASLT_EPILOGUE_DGELU, through_gelu);
  product.expect(__LINE__, CUBLASLT_EPILOGUE_DGELU_BGRAD, through_gelu, sums);
  sums.expect(through_gelu * ones(n, 1));

  const Matrix passes = map(biased, [](double x) { return x > 0; });
  const Matrix bits(m / 8, m, [](int byte, int i) { return i / 8 == byte ? 1 << i % 8 : 0; });
  const Device mask(0.0 * (bits * passes), 16, CUDA_R_8U);
  product.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, static_cast<void*>(mask));
  product.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t{128});
  product.expect(__LINE__, CUBLASLT_EPILOGUE_RELU_AUX_BIAS, map(biased, relu), dbias);
  mask.expect(bits * passes);
  product.expect(__LINE__, CUBLASLT_EPILOGUE_DRELU, times(plain, passes));
  product.expect(__LINE__, CUBLASLT_EPILOGUE_DRELU_BGRAD, times(plain, passes), sums);
  sums.expect(times(plain, passes) * ones(n, 1));

  product.expect(__LINE__, CUBLASLT_EPILOGUE_BGRADA, plain, sums);
  sums.expect(product.a * ones(k, 1));
  // B must be transposed for this one.
  product.b = op(T, product.b);
  product.b_layout.set(CUBLASLT_MATRIX_LAYOUT_ROWS, uint64_t{n});
  product.b_layout.set(CUBLASLT_MATRIX_LAYOUT_COLS, uint64_t{k});
  product.set(CUBLASLT_MATMUL_DESC_TRANSB, T);
  product.expect(__LINE__, CUBLASLT_EPILOGUE_BGRADB, plain, column_sums);
  column_sums.expect(product.b * ones(k, 1));
}

void layouts_and_scalars() {
  const Scalar two(2, kFloat), minus_one(-1, kFloat);
  {
    Product product;
    for (const Layout* each : {&product.a_layout, &product.b_layout, &product.c_layout})
      each->set(CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
    const Device dc(op(T, product.c), ld);
    CHECK(product.run(two, Device(op(T, product.a), ld), Device(op(T, product.b), ld), minus_one, dc, dc));
    dc.expect(op(T, product.linear));
  }
  {
    Product product;
    for (const Layout* each : {&product.a_layout, &product.b_layout, &product.c_layout})
      each->set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 2);
    product.b_layout.set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t{ld * n});
    product.c_layout.set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t{ld * n});
    product.set(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_DEVICE);
    const Device dc(beside(product.c, 2.0 * product.c), ld);
    CHECK(product.run(Device(Matrix(2), 1, kFloat), Device(product.a, ld),
                      Device(beside(product.b, 2.0 * product.b), ld), Device(Matrix(-1), 1, kFloat), dc, dc));
    dc.expect(beside(product.linear, 2.0 * product.linear));
  }
  const Matrix a = sample(n, m), b = sample(m, n);
  const Device dc(b, ld);
  cublasLtMatrixTransformDesc_t transform;
  CHECK(cublasLtMatrixTransformDescCreate(&transform, kFloat));
  CHECK(cublasLtMatrixTransformDescSetAttribute(transform, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, &T, sizeof T));
  CHECK(cublasLtMatrixTransform(light, transform, two, Device(a, ld), Layout(n, m), minus_one, Device(b, ld),
                                Layout(m, n), dc, Layout(m, n), nullptr));
  dc.expect(2.0 * op(T, a) + -1.0 * b);
  CHECK(cublasLtMatrixTransformDescDestroy(transform));
}

// A graph keeps the host's scalars as they were at capture, and reads the matrices at each launch.
void captured() {
  type = kFloat;
  const Matrix a = sample(m, k), b = sample(k, n), c = sample(m, n);
  const Device da(a, ld), db(b, ld), dc(c, ld);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  cublasSetStream(handle, stream);
  float alpha = 2, beta = 1;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cublasSgemm(handle, N, N, m, n, k, &alpha, da, ld, db, ld, &beta, dc, ld));
  CHECK(cudaStreamEndCapture(stream, &graph));
  alpha = 7;
  dc.expect(c);
  CHECK(cudaGraphInstantiate(&executable, graph, 0));
  for (int i = 0; i < 3; ++i) CHECK(cudaGraphLaunch(executable, stream));
  dc.expect(c + 6.0 * (a * b));
}

int main() {
  CHECK(cublasCreate(&handle));
  CHECK(cublasLtCreate(&light));
  for (const Types& types :
       {Types{CUBLAS_COMPUTE_16F, kHalf, kHalf, kHalf}, Types{CUBLAS_COMPUTE_32F, kFloat, kHalf, kHalf},
        Types{CUBLAS_COMPUTE_32F, kFloat, kHalf, kFloat}, Types{CUBLAS_COMPUTE_32F, kFloat, kBfloat, kBfloat},
        Types{CUBLAS_COMPUTE_32F, kFloat, kBfloat, kFloat}, Types{CUBLAS_COMPUTE_32F, kFloat, CUDA_R_8I, kFloat},
        Types{CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_32I},
        Types{CUBLAS_COMPUTE_32F_FAST_TF32, kFloat, kFloat, kFloat},
        Types{CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
        Types{CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F}}) {
    gemm_ex(types);
  }
  narrow_forms();
  for (const cudaDataType each : {kFloat, kHalf, kBfloat}) {
    type = each;
    epilogues();
    layouts_and_scalars();
  }
  captured();
  CHECK(cublasLtDestroy(light));
  CHECK(cublasDestroy(handle));
  return failures != 0;
}
