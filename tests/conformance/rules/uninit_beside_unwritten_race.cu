// expect: uninitialized-read
// why: the race makes the first threads find x unwritten too, which is the same fault. That bias is unwritten is another.
// not in lock step: every sum then has two unwritten operands, and remembers only one.
// says: 'bias'
__global__ void step(float* out) {
  __shared__ float x[32], bias[32];
  const int t = threadIdx.x;
  const float sum = bias[t] + x[t ^ 1];  // <- here  // also: race
  x[t] = t;
  out[t] = sum;
}

int main() {
  float* out;
  cudaMalloc(&out, 128);
  step<<<1, 32>>>(out);
  cudaDeviceSynchronize();
}
