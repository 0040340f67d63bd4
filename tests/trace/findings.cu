// Faults that the samples lack, all in one run. Each is in a later block or iteration than the first.
__global__ void sum_rows(const int* table, int* out) {
  int sum = 0;
  for (int i = 0; i < 8; ++i) sum += table[blockIdx.x * 8 + i];  // line: unwritten
  out[blockIdx.x] = sum;
}

__global__ void overrun_local(int* out, int count) {
  int cells[4] = {};
  for (int i = 0; i < count; ++i) cells[i] = i;  // line: local
  out[0] = cells[count % 4];
}

__global__ void mark(int* flags) {
  flags[threadIdx.x] = 1;  // line: kernel write
}

int main() {
  int *table, *out, *staging, host[32] = {};
  cudaMalloc(&table, 16 * sizeof(int));
  cudaMalloc(&out, 4 * sizeof(int));
  cudaMalloc(&staging, 4 * sizeof(int));
  cudaMemset(table, 0, 13 * sizeof(int));
  cudaMemset(table + 14, 0, 2 * sizeof(int));
  sum_rows<<<2, 1>>>(table, out);
  overrun_local<<<1, 1>>>(out, 5);
  cudaMemcpy(table, host, sizeof host, cudaMemcpyHostToDevice);  // line: long copy

  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaDeviceSynchronize();
  mark<<<1, 4>>>(out);
  cudaMemcpyAsync(staging, out, 4 * sizeof(int), cudaMemcpyDeviceToDevice, stream);  // line: racing copy
  cudaDeviceSynchronize();
}
