// expect: out-of-bounds
// why: `~back` is unsigned, so C++ reads about 16 GiB past `row`. The code counts on shared addresses wrapping at 32 bits. The run must end.
// says: wrap|overflow
__global__ void walk(int* out, unsigned back) {
  __shared__ int row[8];
  for (int i = 0; i < 8; ++i) row[i] = 1;
  int* end = row + 8;
  for (int at = 0; at < 4;) {
    at += end[~back];  // <- here
    out[at - 1] = at;  // also: out-of-bounds
  }
}

int main() {
  int* out;
  cudaMalloc(&out, 4 * sizeof(int));
  walk<<<1, 1>>>(out, 1);
  return cudaDeviceSynchronize();
}
